import { unreadable } from '../source-file';
import { selectText, type Sqlite, sqlText } from './sqlite';

/**
 * The tables and columns that are read. `kanban_notify_subs` is left out because it holds people's chat ids.
 */
const wanted = {
  tasks: [
    'id',
    'title',
    'body',
    'assignee',
    'status',
    'priority',
    'created_by',
    'created_at',
    'started_at',
    'completed_at',
    'tenant',
    'result',
    'claim_lock',
    'claim_expires',
    'worker_pid',
    'last_heartbeat_at',
    'consecutive_failures',
    'last_failure_error',
    'spawn_failures',
    'last_spawn_error',
    'max_retries',
    'block_kind',
    'block_recurrences',
  ],
  task_links: ['parent_id', 'child_id'],
  task_runs: [
    'id',
    'task_id',
    'profile',
    'status',
    'outcome',
    'claim_lock',
    'claim_expires',
    'worker_pid',
    'started_at',
    'ended_at',
    'last_heartbeat_at',
    'summary',
    'metadata',
    'error',
  ],
  task_events: ['id', 'task_id', 'run_id', 'kind', 'payload', 'created_at'],
  task_comments: ['id', 'task_id', 'author', 'body', 'created_at'],
} as const;
export type TableName = keyof typeof wanted;

export const tableNames = Object.keys(wanted) as TableName[];

/** A column that this version of Hermes does not have reads as null. */
export type RawRow<Table extends TableName> = Record<(typeof wanted)[Table][number], string | null> & {
  rowid: number;
  /** A task's other columns that have a value. */
  others?: Record<string, string>;
};
export type RawBoard = { [Table in TableName]: RawRow<Table>[] };

/** The columns that each table has. One that does not exist has none. */
type Schema = Record<TableName, string[]>;

/** Every version of Hermes has these, and other programs' task tables do not. */
const required: Partial<Schema> = {
  tasks: ['id', 'title', 'status', 'assignee'],
  task_links: ['parent_id', 'child_id'],
  task_events: ['task_id', 'kind'],
};

/** Together with the wanted columns, this stays within SQLite's limit on a function's arguments. */
const maxOtherColumns = 100;

/** Begins a transaction, so that all that is read after it agrees. */
export function openBoard(db: Sqlite): Schema {
  db.exec('BEGIN');
  const entries = tableNames.map((table) => {
    const present = selectText(db, ['name'], `pragma_table_info('${table}', 'file')`).flat();
    const missing = required[table]?.find((column) => !present.includes(column));
    if (!missing) return [table, present];
    const what = present.length > 0 ? `column ${table}.${missing}` : `table ${table}`;
    throw unreadable(`It is an SQLite database but not a Hermes board: it has no ${what}.`);
  });
  return Object.fromEntries(entries) as Schema;
}

/** The whole board, or only the rows of some tasks, without their links. */
export function readBoard(db: Sqlite, taskIds?: string[]): RawBoard {
  const schema = openBoard(db);
  const among = taskIds && `IN (SELECT value FROM json_each(${sqlText(JSON.stringify(taskIds))}))`;
  const entries = tableNames.map((table) => {
    if (!among) return [table, readTable(db, schema, table)];
    const where = `WHERE ${table === 'tasks' ? 'id' : 'task_id'} ${among}`;
    return [table, table === 'task_links' ? [] : readTable(db, schema, table, where)];
  });
  return Object.fromEntries(entries) as RawBoard;
}

export function readTable<Table extends TableName>(db: Sqlite, schema: Schema, table: Table, where?: string) {
  const present = schema[table];
  if (present.length === 0) return [];
  const known: readonly string[] = wanted[table];
  const others = table === 'tasks' ? present.filter((name) => !known.includes(name)) : [];
  const columns = [...known, ...others.slice(0, maxOtherColumns)];
  const expressions = columns.map((name) =>
    present.includes(name) ? `"${name.replaceAll('"', '""')}"` : 'NULL',
  );

  // A whole table is read without its indexes, which are the first thing to be damaged.
  const rows = selectText(db, [...expressions, 'rowid'], `${table} ${where ?? 'NOT INDEXED'}`).map(
    (values) => {
      const row: Record<string, unknown> = { rowid: Number(values.pop()) };
      known.forEach((name, at) => (row[name] = values[at]));
      const given = values.slice(known.length).flatMap((value, at) => (value ? [[others[at], value]] : []));
      if (given.length > 0) row.others = Object.fromEntries(given);
      return row as RawRow<Table>;
    },
  );
  // Sorted in the order of writing, because many events share a second, and old boards have ids that do not
  // sort.
  return rows.sort((a, b) => a.rowid - b.rowid);
}
