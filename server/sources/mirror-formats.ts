import type { MirrorFormat } from './format';
import { hermes } from './hermes/format';

export const mirrorFormats: MirrorFormat[] = [hermes];
