// Works through tasks on a board, as a process of its own: `writer.js PATH TASKS [held]`. With `held` it keeps
// the file open throughout. It waits for no lock, so a reader that held it up would make it fail.
import { setTimeout } from 'node:timers/promises';
import Database from 'libsql';
import { openKanban } from './kanban.js';

const [path, count, held] = process.argv.slice(2);
const holder = held && new Database(path);
holder?.exec?.('SELECT count(*) FROM tasks');

const board = openKanban(path, { busyMs: Number(process.env.BUSY_MS ?? 0) });
for (let number = 1; number <= Number(count); number++) {
  const [id, parent] = [`t_${number}`, `t_${number - 1}`];
  const steps = [
    () => board.add(id, { parents: number % 3 === 2 && board.row(parent) ? [parent] : [] }),
    () => board.claim(id),
    () => board.comment(id, `Note ${number}`),
    () => (number % 4 === 0 ? board.block(id, 'Which one?') : board.complete(id)),
    () => number % 5 === 0 && board.remove(parent),
  ];
  for (const step of steps) {
    step();
    await setTimeout(25);
  }
}
holder?.close?.();
