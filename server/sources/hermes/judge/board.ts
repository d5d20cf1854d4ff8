import { join } from 'node:path';
import { shellWords } from '../../../model/shell';
import { plural } from '../../../model/text';
import { commandLine } from '../command-line';
import type { Damage } from '../damage';
import { oldest, type JudgementBuilder } from './judgement-builder';

/** What stops a whole board, whatever its tasks are. */
export function boardTroubles(builder: JudgementBuilder): void {
  const { damage, archived, pausedAt } = builder.board;
  if (damage) damaged(builder, damage);
  else if (archived)
    for (const task of builder.open()) builder.fine(task, 'Its board is archived.', { parked: true });
  else if (pausedAt !== undefined) paused(builder, pausedAt);
}

function damaged(builder: JudgementBuilder, { detail, repairable }: Damage): void {
  const { place, work } = builder;
  const { root = '', slug } = place;
  const file = place.path ?? join(root, root && slug ? `kanban/boards/${slug}` : '', 'kanban.db');
  // The rows can be read, so a dump has them all. `.recover` writes an empty file in some builds of SQLite.
  const recover = `${shellWords(['sqlite3', file, '.dump'])} | ${shellWords(['sqlite3', `${file}.recovered`])}`;
  const tasks = builder.open();
  builder.stuck(tasks, {
    cause: 'source_damaged',
    subject: '',
    summary: `The board's file is damaged, and Hermes refuses it${repairable ? ' until its indexes are rebuilt' : ''}`,
    evidence: [`SQLite's integrity check says: ${detail}`, 'Its rows could still be read, and are shown.'],
    since: tasks.reduce(
      (last, { stateSince }) => (stateSince > last ? stateSince : last),
      tasks[0]?.stateSince ?? work.now,
    ),
    fixes: [],
    advice: repairable
      ? {
          text: 'Have Hermes rebuild the indexes. It keeps a backup.',
          command: commandLine(place, [['repair']]),
        }
      : {
          text: "Hermes's own repair does not mend this. Stop the gateway, copy the rows into a new file, and put that in the old one's place, without the old -wal and -shm files. Keep the old one.",
          command: recover,
        },
  });
}

function paused(builder: JudgementBuilder, pausedAt: number): void {
  const waiting = builder
    .open()
    .filter(({ state, ahead }) => state === 'ready' || (state === 'waiting' && ahead.length === 0));
  const since = new Date(Math.max(pausedAt, +oldest(waiting)));
  if (waiting.length > 0 && builder.ageMs(since) > builder.work.thresholds.parkedMs)
    builder.stuck(waiting, {
      cause: 'forgotten',
      subject: 'pause',
      summary: `Hermes has been paused for ${builder.age(pausedAt)}, with ${plural(waiting.length, 'task')} waiting`,
      evidence: ['The file ESTOP in its home folder stops every tick of the dispatcher.'],
      since,
      fixes: [],
      advice: { text: 'Lift the pause if its reason has passed.', command: builder.hermes('resume') },
    });
  else for (const task of waiting) builder.fine(task, 'Hermes is paused.', { parked: true });
}
