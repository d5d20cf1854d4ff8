#!/usr/bin/env node
// Acts as the `hermes` command of v0.20.3 does. `stand-in.json` beside the board gives it quirks, and each call is
// appended to `calls.jsonl` there.
import { spawn } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { openKanban } from './kanban.js';

const args = process.argv.slice(2);
const { HERMES_KANBAN_DB, HERMES_KANBAN_HOME, HERMES_HOME } = process.env;
const root = HERMES_KANBAN_HOME ?? HERMES_HOME ?? '';
const slug = args[1] === '--board' ? args[2] : 'default';
const inRoot = join(root, slug === 'default' ? '' : `kanban/boards/${slug}`, 'kanban.db');
// A named board is looked for in the root, even when a variable names its file.
if (slug !== 'default' && !existsSync(inRoot)) exit(1, `kanban: board '${slug}' does not exist.`);
const path = HERMES_KANBAN_DB ?? inRoot;
const beside = (name) => join(dirname(path), name);
const quirks = existsSync(beside('stand-in.json'))
  ? JSON.parse(readFileSync(beside('stand-in.json'), 'utf8'))
  : {};
const linger = (stdio) => spawn(process.execPath, ['-e', 'setTimeout(() => {}, 120_000)'], { stdio });
const child = quirks.hangs ? linger('inherit') : undefined;
const call = { args, env: process.env, pids: [process.pid, child?.pid].filter(Boolean) };
appendFileSync(beside('calls.jsonl'), `${JSON.stringify(call)}\n`);

function exit(code, message) {
  console.error(message);
  process.exit(code);
}
const refuse = (message) => exit(quirks.old ? 0 : 1, message);

const [verb, ...rest] = args.slice(args[1] === '--board' ? 3 : 1);
const [text, flag] = [{ type: 'string' }, { type: 'boolean' }];
const flags = {
  unblock: quirks.old ? {} : { reason: text },
  reassign: { reclaim: flag, reason: text },
  dispatch: { json: flag, 'failure-limit': text },
};
let parsed;
try {
  parsed = parseArgs({ args: rest, options: flags[verb] ?? {}, allowPositionals: true });
} catch (error) {
  exit(2, `hermes: error: ${error.message}`);
}
const {
  values,
  positionals: [id, word],
} = parsed;
const board = openKanban(path);
const status = id && board.row(id)?.status;
const accept = (allowed) => (allowed && !quirks.refuses) || refuse(`cannot ${verb} ${id}`);
const isReclaimable = () =>
  status === 'running' || (board.row(id).claim_lock && ['ready', 'blocked'].includes(status));
const hasOpenParent = (child) =>
  board.sql(
    `SELECT 1 FROM task_links JOIN tasks ON id = parent_id WHERE child_id = ? AND status NOT IN ('done', 'archived')`,
    child,
  ).length > 0;

/** Like Hermes, it also releases a tripped task whose failures are below the limit that it is given. */
function promote(failureLimit = 2) {
  const parked = board.sql(
    `SELECT id FROM tasks WHERE status = 'todo' OR (status = 'blocked' AND consecutive_failures < ? AND 'blocked' IS NOT
      (SELECT kind FROM task_events WHERE task_id = tasks.id AND kind IN ('blocked', 'unblocked') ORDER BY id DESC))`,
    failureLimit,
  );
  for (const { id } of parked)
    if (!hasOpenParent(id)) board.set(id, { status: 'ready' }).event(id, 'promoted');
}

const verbs = {
  comment: () => board.comment(id, word),
  unblock() {
    if (values.reason) board.comment(id, `UNBLOCK: ${values.reason}`);
    accept(['blocked', 'scheduled'].includes(status));
    board.unblock(id);
    if (hasOpenParent(id)) board.set(id, { status: 'todo' });
  },
  schedule() {
    if (word) board.comment(id, `SCHEDULED: ${word}`);
    accept(['todo', 'ready', 'running', 'blocked'].includes(status));
    board.schedule(id, word);
  },
  reclaim: () => accept(isReclaimable()) && board.reclaim(id),
  reassign() {
    accept(status !== 'running' || values.reclaim);
    if (values.reclaim && isReclaimable()) board.reclaim(id);
    board.assign(id, word === 'none' ? null : word.toLowerCase());
  },
  'request-review': () => accept(status === 'ready') && board.end(id, 'review_requested', 'review'),
  complete: () =>
    accept(['running', 'ready', 'blocked', 'review'].includes(status)) && board.complete(id) && promote(),
  archive: () => board.end(id, 'reclaimed', 'archived', { kind: 'archived' }) && promote(),
  unlink: () =>
    board.sql('DELETE FROM task_links WHERE parent_id = ? AND child_id = ?', id, word) && promote(),
  link() {
    board.link(id, word);
    if (board.row(word).status === 'ready' && status !== 'done') board.set(word, { status: 'todo' });
  },
  dispatch() {
    promote(Number(values['failure-limit'] ?? 2));
    const spawned = board
      .sql("SELECT id, assignee FROM tasks WHERE status IN ('ready', 'review') AND claim_lock IS NULL")
      .filter(
        ({ assignee }) =>
          assignee === 'default' || (assignee && existsSync(join(root, 'profiles', assignee))),
      )
      .slice(0, quirks.places);
    for (const { id } of spawned) board.claim(id);
    console.log(JSON.stringify({ spawned: spawned.map(({ id, assignee }) => ({ task_id: id, assignee })) }));
  },
};

if (!verbs[verb]) exit(2, `hermes: error: invalid choice: ${verb}`);
if (quirks.waitsFor)
  while (!existsSync(beside(quirks.waitsFor))) await new Promise((go) => setTimeout(go, 20));
if (quirks.hangs !== 'before') verbs[verb]();
