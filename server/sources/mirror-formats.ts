import type { MirrorFormat } from './format';
import { hermes } from './hermes/format';
import { mirothinker } from './mirothinker/format';

export const mirrorFormats: MirrorFormat[] = [hermes, mirothinker];
