import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../platform/package-root';
import { adapters } from './registry';

/** OTLP is a protocol, which the server also speaks on a route of its own. */
const systems = adapters.map(({ kind }) => kind).filter((kind) => kind !== 'otlp');

const productFiles = ['server', 'cli', 'sdk', 'app', 'components', 'prisma/schema']
  .flatMap((top) => readdirSync(join(packageRoot, top), { recursive: true }).map((path) => join(top, path)))
  .filter((path) => /\.(tsx?|js|prisma)$/.test(path) && !/\.test\.ts$|\/(testing|generated)\//.test(path));

test.for(systems)('only its own folder and the registry name %s', (kind) => {
  const naming = productFiles.filter((path) =>
    `${path} ${readFileSync(join(packageRoot, path), 'utf8')}`.toLowerCase().includes(kind),
  );
  expect(naming.filter((path) => !path.startsWith(`server/sources/${kind}/`))).toEqual([
    'server/sources/registry.ts',
  ]);
});
