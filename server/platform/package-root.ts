import { createRequire } from 'node:module';
import { dirname } from 'node:path';

/** Found by the package's own name, because source and bundle sit at different depths. */
export const packageRoot = dirname(createRequire(import.meta.url).resolve('signalbox/package.json'));
