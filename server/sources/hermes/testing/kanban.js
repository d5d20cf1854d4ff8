// Writes a board as Hermes does. Plain JavaScript, because the stand-in command and the writer are processes.
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import Database from 'libsql';

const schema = `
  CREATE TABLE file.tasks (id TEXT PRIMARY KEY, title TEXT, body TEXT, assignee TEXT, status TEXT, priority INTEGER,
    created_by TEXT, created_at INTEGER, started_at INTEGER, completed_at INTEGER, result TEXT, claim_lock TEXT,
    claim_expires INTEGER, worker_pid INTEGER, last_heartbeat_at INTEGER, consecutive_failures INTEGER DEFAULT 0,
    last_failure_error TEXT, block_kind TEXT, block_recurrences INTEGER DEFAULT 0, max_runtime_seconds INTEGER);
  CREATE TABLE file.task_links (parent_id TEXT, child_id TEXT, PRIMARY KEY (parent_id, child_id));
  CREATE TABLE file.task_runs (id INTEGER PRIMARY KEY AUTOINCREMENT, task_id TEXT, profile TEXT, status TEXT,
    outcome TEXT, started_at INTEGER, ended_at INTEGER, summary TEXT, metadata TEXT, error TEXT);
  CREATE TABLE file.task_events (id INTEGER PRIMARY KEY AUTOINCREMENT, task_id TEXT, run_id INTEGER, kind TEXT,
    payload TEXT, created_at INTEGER);
  CREATE TABLE file.task_comments (id INTEGER PRIMARY KEY AUTOINCREMENT, task_id TEXT, author TEXT, body TEXT,
    created_at INTEGER);
  CREATE TABLE file.kanban_notify_subs (task_id TEXT, chat_id TEXT);
  CREATE INDEX file.events_of_task ON task_events (task_id, created_at);
  CREATE INDEX file.runs_of_task ON task_runs (task_id, started_at);`;

export function createKanban(path, mode = 'WAL') {
  mkdirSync(dirname(path), { recursive: true });
  const board = openKanban(path);
  board.connected((db) => db.exec(`PRAGMA file.journal_mode = ${mode}; BEGIN; ${schema} COMMIT`));
  return board;
}

/** Like Hermes, it opens the file for each change and closes it after. */
export function openKanban(path, { busyMs = 5000 } = {}) {
  const db = new Database(':memory:');
  const statements = new Map();
  let [open, agoMs] = [false, 0];
  const now = () => Math.floor((Date.now() - agoMs) / 1000);

  function connected(work) {
    if (open) return work(db);
    db.exec(`PRAGMA busy_timeout = ${busyMs}; ATTACH '${path.replaceAll("'", "''")}' AS file`);
    open = true;
    try {
      return work(db);
    } finally {
      if (db.inTransaction) db.exec('ROLLBACK');
      db.exec('DETACH file');
      statements.clear();
      open = false;
    }
  }

  const transaction = (work) =>
    connected(() => {
      if (db.inTransaction) return work();
      db.exec('BEGIN IMMEDIATE');
      const result = work();
      db.exec('COMMIT');
      return result;
    });

  const sql = (text, ...values) =>
    connected(() => {
      if (!statements.has(text)) statements.set(text, db.prepare(text));
      return statements.get(text).all(values);
    });

  function insert(table, row) {
    const marks = Object.keys(row).map(() => '?');
    sql(`INSERT INTO ${table} (${Object.keys(row)}) VALUES (${marks})`, ...Object.values(row));
  }

  const row = (id) => sql('SELECT * FROM tasks WHERE id = ?', id)[0];
  const set = (id, fields) =>
    sql(
      `UPDATE tasks SET ${Object.keys(fields).map((name) => `${name} = ?`)} WHERE id = ?`,
      ...Object.values(fields),
      id,
    );
  const openRun = (id) =>
    sql('SELECT id FROM task_runs WHERE task_id = ? AND ended_at IS NULL', id)[0]?.id ?? null;

  function event(id, kind, payload = null, runId = openRun(id)) {
    const text = payload && JSON.stringify(payload);
    insert('task_events', { task_id: id, run_id: runId, kind, payload: text, created_at: now() });
  }

  /** Ends the open run, if there is one, and moves the task. */
  function end(id, outcome, status, { kind = outcome, error = null, summary = null, ...payload } = {}) {
    event(id, kind, { ...payload, ...(error && { error }) });
    sql(
      'UPDATE task_runs SET status = ?1, outcome = ?1, ended_at = ?2, error = ?3, summary = ?4 WHERE id = ?5',
      ...[outcome, now(), error, summary, openRun(id)],
    );
    set(id, { status, claim_lock: null, claim_expires: null, worker_pid: null });
  }

  const fresh = { consecutive_failures: 0, last_failure_error: null };
  const moves = {
    set,
    event,
    end,
    add(id, { parents = [], ...fields } = {}) {
      const status = parents.length > 0 ? 'todo' : 'ready';
      insert('tasks', { id, title: `Task ${id}`, assignee: 'mason', status, created_at: now(), ...fields });
      for (const parent of parents) insert('task_links', { parent_id: parent, child_id: id });
      event(id, 'created');
    },
    link: (parent, child) => insert('task_links', { parent_id: parent, child_id: child }),
    /** With no pid, it is the claim of a worker that no dispatcher started. */
    claim(id, lock = 'yard:100', pid = 4242) {
      const source_status = row(id).status === 'review' ? 'review' : undefined;
      const expires = now() + 900;
      insert('task_runs', { task_id: id, profile: row(id).assignee, status: 'running', started_at: now() });
      set(id, { status: 'running', claim_lock: lock, claim_expires: expires, worker_pid: pid });
      event(id, 'claimed', { lock, expires, source_status });
      if (pid) event(id, 'spawned', { pid });
    },
    extend(id) {
      set(id, { claim_expires: now() + 900 });
      event(id, 'claim_extended');
    },
    complete(id, summary = 'Done') {
      end(id, 'completed', 'done', { summary });
      set(id, { completed_at: now(), ...fresh });
    },
    crash(id, error = 'exit 1') {
      end(id, 'crashed', 'ready', { error });
      set(id, { consecutive_failures: row(id).consecutive_failures + 1, last_failure_error: error });
    },
    giveUp(id) {
      const { consecutive_failures: failures, last_failure_error: error } = row(id);
      end(id, 'gave_up', 'blocked', { failures, error });
    },
    block(id, reason, kind = null) {
      const { block_kind, block_recurrences } = row(id);
      const recurrences = block_kind === kind ? block_recurrences + 1 : 1;
      if (recurrences > 1) end(id, 'blocked', 'triage', { kind: 'block_loop_detected', reason });
      else end(id, 'blocked', 'blocked', { reason, summary: reason });
      set(id, { block_kind: kind, block_recurrences: recurrences });
    },
    /** It kills no worker, and erases the pid. */
    schedule: (id, reason) => end(id, 'scheduled', 'scheduled', { reason, summary: reason }),
    reclaim(id) {
      const { claim_lock: prev_lock, worker_pid: prev_pid } = row(id);
      const fromReview = `SELECT 1 FROM task_events WHERE run_id = ? AND kind = 'claimed' AND payload LIKE '%"review"%'`;
      const status = sql(fromReview, openRun(id)).length > 0 ? 'review' : 'ready';
      end(id, 'reclaimed', status, { manual: true, prev_lock, prev_pid, terminated: false });
      set(id, fresh);
    },
    unblock(id) {
      set(id, { status: 'ready', ...fresh });
      event(id, 'unblocked');
    },
    assign(id, assignee) {
      set(id, { assignee, ...(assignee !== row(id).assignee && fresh) });
      event(id, 'assigned', { assignee });
    },
    comment(id, body, author = 'default') {
      insert('task_comments', { task_id: id, author, body, created_at: now() });
      event(id, 'commented', { author }, null);
    },
    remove(id) {
      for (const table of ['task_events', 'task_runs', 'task_comments'])
        sql(`DELETE FROM ${table} WHERE task_id = ?`, id);
      sql('DELETE FROM task_links WHERE ?1 IN (parent_id, child_id)', id);
      sql('DELETE FROM tasks WHERE id = ?', id);
    },
  };

  const board = {
    path,
    connected,
    transaction,
    sql,
    row,
    /** What follows happened so many minutes ago. */
    ago(minutes) {
      agoMs = minutes * 60_000;
      return board;
    },
  };
  for (const [name, move] of Object.entries(moves))
    board[name] = (...args) => {
      transaction(() => move(...args));
      return board;
    };
  return board;
}
