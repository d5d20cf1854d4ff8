import pg from 'pg';
import type { PrismaPGlite } from 'pglite-prisma-adapter';
import { keepPlan } from './database';

type Adapter = Awaited<ReturnType<PrismaPGlite['connect']>>;

/** Runs the writes that begin with `keepPlan` as prepared statements, which PGlite's own API does not have. */
export function keepingPlans(adapter: Adapter): Adapter {
  const execute = adapter.executeRaw.bind(adapter);
  const run = (sql: string) => execute({ sql, args: [], argTypes: [] });
  const names = new Map<string, Promise<string>>();

  async function prepare(sql: string, name: string): Promise<string> {
    await run(`PREPARE ${name} AS ${sql}`);
    return name;
  }
  adapter.executeRaw = async (query) => {
    const { sql, args } = query;
    if (!sql.startsWith(keepPlan.sql)) return execute(query);
    if (!names.has(sql)) names.set(sql, prepare(sql, `kept${names.size}`));
    // EXECUTE takes no parameters of its own.
    const values = args.map((value) =>
      value === null
        ? 'NULL'
        : pg.escapeLiteral(value instanceof Date ? value.toISOString() : `${value as string}`),
    );
    return run(`EXECUTE ${await names.get(sql)} (${values.join(', ')})`);
  };
  return adapter;
}
