export interface Table {
  name: string;
  columns: {
    /** Quoted for SQL. */
    name: string;
    type: string;
    /** The sequence that gives the column its values, if it has one. */
    sequence: string | null;
  }[];
}

/** Every table, from the database's own catalogue, so that a new one cannot be left out of backups. */
export const tablesQuery = `
  SELECT relname::text AS name, json_agg(json_build_object(
    'name', quote_ident(attname),
    'type', format_type(atttypid, atttypmod),
    'sequence', pg_get_serial_sequence(quote_ident(relname), attname)
  ) ORDER BY attnum) AS columns
  FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
  WHERE relnamespace = to_regnamespace(quote_ident(current_schema())) AND relkind = 'r'
    AND relname <> '_prisma_migrations' AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
  GROUP BY relname ORDER BY relname`;

/** A JSON column is backed up as text, since otherwise JSON's null could not be told from SQL's NULL. */
export const carriedAs = (type: string) => type.replace(/^jsonb?\b/, 'text');
