#!/usr/bin/env node
// Acts as the `hermes` command does. `stand-in.json` beside the board gives it quirks, and each call is
// appended to `calls.jsonl` there.
import { spawn } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { openKanban } from './kanban.js';

const path = process.env.HERMES_KANBAN_DB;
const beside = (name) => join(dirname(path), name);
const quirks = existsSync(beside('stand-in.json'))
  ? JSON.parse(readFileSync(beside('stand-in.json'), 'utf8'))
  : {};
const args = process.argv.slice(2);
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
  block: quirks.old ? {} : { kind: text },
  reassign: { reclaim: flag, reason: text },
  dispatch: { json: flag },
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
const reclaim = () => board.end(id, 'reclaimed', 'ready', { manual: true });

const verbs = {
  comment: () => board.comment(id, word),
  unblock() {
    if (values.reason) board.comment(id, `UNBLOCK: ${values.reason}`);
    if (quirks.refuses || !['blocked', 'scheduled'].includes(status)) refuse(`cannot unblock ${id}`);
    board.unblock(id);
  },
  block() {
    if (quirks.refuses || !['running', 'ready'].includes(status)) refuse(`cannot block ${id}`);
    board.block(id, word, values.kind);
  },
  reclaim() {
    if (quirks.refuses || status !== 'running') refuse(`cannot reclaim ${id}`);
    reclaim();
  },
  reassign() {
    if (quirks.refuses || (status === 'running' && !values.reclaim)) refuse(`cannot reassign ${id}`);
    if (status === 'running') reclaim();
    board.assign(id, word.toLowerCase());
  },
  dispatch() {
    const ready = board.sql("SELECT id FROM tasks WHERE status = 'ready' AND assignee IS NOT NULL");
    for (const { id } of ready) board.claim(id);
    console.log(JSON.stringify({ spawned: ready }));
  },
};

if (!verbs[verb]) exit(2, `hermes: error: invalid choice: ${verb}`);
if (quirks.waitsFor)
  while (!existsSync(beside(quirks.waitsFor))) await new Promise((go) => setTimeout(go, 20));
if (quirks.hangs !== 'before') verbs[verb]();
