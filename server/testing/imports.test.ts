import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../platform/package-root';

const withoutExtension = (path) => path.replace(/\.tsx?$/, '');

/** Each module of the product, with those that it imports. */
const imports = new Map(
  ['server', 'cli', 'sdk', 'app', 'components']
    .flatMap((top) => readdirSync(join(packageRoot, top), { recursive: true }).map((path) => join(top, path)))
    .filter((path) => /\.tsx?$/.test(path) && !/\.test\.ts$|\/(testing|generated)\//.test(path))
    .map((path) => [
      withoutExtension(path),
      [...readFileSync(join(packageRoot, path), 'utf8').matchAll(/(?:from |import\()'(\.|@\/)([^']*)'/g)].map(
        ([, start, rest]) => (start === '@/' ? rest : join(dirname(path), start + rest)),
      ),
    ]),
);

// ESLint's rule for this passes over imports of types.
test('no module imports itself by way of others, not even for a type', () => {
  const [cycles, done] = [[], new Set()];
  function visit(name, path) {
    if (path.includes(name)) cycles.push([...path.slice(path.indexOf(name)), name].join(' > '));
    if (done.has(name)) return;
    done.add(name);
    for (const next of imports.get(name) ?? []) visit(next, [...path, name]);
  }
  for (const name of imports.keys()) visit(name, []);
  expect(imports.get('server/main')).toContain('server/api/http/app');
  expect(cycles).toEqual([]);
});
