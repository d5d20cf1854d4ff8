import { z } from 'zod';
import { Nothing, Time } from '../model/fields';
import { limits } from '../model/limits';
import { outageMs } from '../platform/settings';
import { verb } from '../platform/verb';

const take = limits.countedRows + 1;

export const getCounts = verb({
  summary: "The numbers on the console's rail and status line",
  allow: ['viewer'],
  input: Nothing,
  output: z.object({
    blockedTasks: z.int(),
    openSignals: z.int(),
    staleSignals: z.int(),
    liveDaemons: z.int(),
    unreviewed: z.int(),
    sweep: z.object({ at: Time, overdueAfterMs: z.int() }).nullable(),
    untouched: z.boolean().describe('No task, daemon or source has ever been here'),
  }),
  async run({ db, settings }) {
    const live = { sourceId: null, supersededAt: null, stoppedAt: null, lostAt: null };
    const any = { select: { id: true } } as const;
    const [blockedTasks, openSignals, staleSignals, liveDaemons, unreviewed, sweep, ...firsts] =
      await Promise.all([
        db.task.count({ where: { state: 'blocked' }, take }),
        db.signal.count({ where: { endedAt: null }, take }),
        db.signal.count({ where: { endedAt: null, stale: true }, take }),
        db.daemon.count({ where: live, take }),
        db.task.count({ where: { state: 'done', review: null, sourceId: null }, take }),
        db.sweep.findFirst({ orderBy: { id: 'desc' }, select: { startedAt: true } }),
        db.task.findFirst(any),
        db.daemon.findFirst(any),
        db.source.findFirst(any),
      ]);
    return {
      blockedTasks,
      openSignals,
      staleSignals,
      liveDaemons,
      unreviewed,
      sweep: sweep && { at: sweep.startedAt.toISOString(), overdueAfterMs: outageMs(settings) },
      untouched: firsts.every((row) => !row),
    };
  },
});
