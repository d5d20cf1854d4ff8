import { unreadable } from '../source-file';
import { selectText, type Sqlite } from './sqlite';

/** All that is ever read. `kanban_notify_subs` holds people's chat ids, and is left alone. */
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
type TableName = keyof typeof wanted;

/** A column that this version of Hermes does not have reads as null. */
export type RawRow<Table extends TableName> = Record<(typeof wanted)[Table][number], string | null>;
export type RawBoard = { [Table in TableName]: RawRow<Table>[] };

/** Every version of Hermes has these, and other programs' task tables do not. */
const required: Partial<Record<TableName, string[]>> = {
  tasks: ['id', 'title', 'status', 'assignee'],
  task_links: ['parent_id', 'child_id'],
  task_events: ['task_id', 'kind'],
};

export function readBoard(db: Sqlite): RawBoard {
  db.exec('BEGIN');
  try {
    const tables = selectText(db, ['name'], "sqlite_master WHERE type = 'table'").flat();
    const read = (table: TableName) => [table, readTable(db, table, tables.includes(table))];
    return Object.fromEntries((Object.keys(wanted) as TableName[]).map(read)) as RawBoard;
  } finally {
    if (db.inTransaction) db.exec('ROLLBACK');
  }
}

function readTable(db: Sqlite, table: TableName, exists: boolean) {
  const present = exists ? selectText(db, ['name'], `pragma_table_info('${table}')`).flat() : [];
  const missing = required[table]?.find((column) => !present.includes(column));
  if (missing) {
    const what = exists ? `column ${table}.${missing}` : `table ${table}`;
    throw unreadable(`It is an SQLite database but not a Hermes board: it has no ${what}.`);
  }
  if (!exists) return [];

  const columns = wanted[table];
  const expressions = columns.map((column) => (present.includes(column) ? column : 'NULL'));
  // The order of writing. Many events share a second, and old boards have ids that do not sort.
  return selectText(db, expressions, `${table} ORDER BY rowid`).map((values) =>
    Object.fromEntries(columns.map((column, index) => [column, values[index]])),
  );
}
