import type { Adapter } from '../adapter';
import { spanImporter } from './importer';

export const otlp: Adapter = { kind: 'otlp', format: spanImporter };
