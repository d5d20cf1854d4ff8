import type { Adapter } from '../adapter';
import { logFormat } from './format';

export const mirothinker: Adapter = { kind: 'mirothinker', format: logFormat };
