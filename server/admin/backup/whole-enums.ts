const creation = /^(CREATE TYPE ("\w+") AS ENUM \(.*)\);$/gm;
const addition = /^ALTER TYPE ("\w+") ADD VALUE ('\w+');$/gm;

/**
 * The migrations, with each enum created whole. A restore is one transaction, and PostgreSQL before 17 refuses a value
 * that the same transaction has added to an enum. The patterns are the statements as Prisma writes them.
 */
export function withWholeEnums<Migration extends { sql: string }>(migrations: Migration[]): Migration[] {
  const additions = migrations.flatMap(({ sql }) => [...sql.matchAll(addition)]);
  const addedTo = (type: string) => additions.filter(([, name]) => name === type).map(([, , value]) => value);
  return migrations.map((migration) => ({
    ...migration,
    sql: migration.sql
      .replace(addition, '')
      .replace(creation, (_, start: string, type: string) => `${[start, ...addedTo(type)].join(', ')});`),
  }));
}
