// npm run db:migration -- NAME     writes the migration that takes the existing ones to the schema
// npm run db:migration -- --check  fails if the migrations and the schema have drifted apart
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { bindMigrationAwareSqlAdapterFactory } from '@prisma/driver-adapter-utils';
import * as engineModule from '@prisma/schema-engine-wasm/schema_engine_bg';
import { PrismaPGlite } from 'pglite-prisma-adapter';
import { root } from './steps.js';

const schemaDir = join(root, 'prisma/schema');
const migrationsDir = join(root, 'prisma/migrations');
const read = (...path) => readFileSync(join(...path), 'utf8');
const files = readdirSync(schemaDir).map((path) => ({ path, content: read(schemaDir, path) }));
const names = readdirSync(migrationsDir)
  .filter((name) => /^\d/.test(name))
  .sort();

/** The engine compares in memory. Given a real database's adapter, it would write into that database. */
async function startEngine(pglite) {
  const wasm = readFileSync(
    new URL('schema_engine_bg.wasm', import.meta.resolve('@prisma/schema-engine-wasm')),
  );
  const { instance } = await WebAssembly.instantiate(wasm, { './schema_engine_bg.js': engineModule });
  engineModule.__wbg_set_wasm(instance.exports);
  instance.exports.__wbindgen_start?.();
  const factory = new PrismaPGlite(pglite);
  factory.connectToShadowDb = factory.connect;
  const datamodels = files.map(({ path, content }) => [path, content]);
  return engineModule.SchemaEngine.new(
    { datamodels },
    () => {},
    bindMigrationAwareSqlAdapterFactory(factory),
  );
}

/** The SQL from the migrations to the schema, or null if they already agree. */
async function diff() {
  const pglite = await PGlite.create();
  const engine = await startEngine(pglite);
  const { exitCode, stdout } = await engine.diff({
    from: {
      tag: 'migrations',
      baseDir: migrationsDir,
      lockfile: { path: 'migration_lock.toml', content: read(migrationsDir, 'migration_lock.toml') },
      shadowDbInitScript: '',
      migrationDirectories: names.map((path) => ({
        path,
        migrationFile: {
          path: 'migration.sql',
          content: { tag: 'ok', value: read(migrationsDir, path, 'migration.sql') },
        },
      })),
    },
    to: { tag: 'schemaDatamodel', files },
    script: true,
    exitCode: true,
    filters: { externalTables: [], externalEnums: [] },
  });
  await pglite.close();
  return exitCode === 0 ? null : stdout;
}

function write(name, sql) {
  mkdirSync(join(migrationsDir, name), { recursive: true });
  writeFileSync(join(migrationsDir, name, 'migration.sql'), sql);
  console.log(`Wrote prisma/migrations/${name}/migration.sql`);
}

const argument = process.argv[2] ?? '--check';
const sql = await diff();
if (sql === null) {
  console.log('The migrations match the schema.');
} else if (argument === '--check') {
  console.error(`The migrations lack these changes of the schema:\n\n${sql}`);
  process.exit(1);
} else {
  write(`${String(names.length + 1).padStart(4, '0')}_${argument}`, sql);
}
