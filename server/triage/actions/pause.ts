import { type Pause, setPause } from '../../engine/transitions/queue-rows';
import { duration } from '../../model/text';
import { after } from '../../platform/clock';
import type { Queue } from '../../platform/generated/client';
import { type Effect, type Rule, sameTime, skip, timeOf } from './rule';

/** The pause fields of a queue's row or of stored undo data, where times are strings. */
export const pauseOf = ({ pausedAt, pauseCause, pauseReason, pausedUntil = null }: Pause): Pause => ({
  pausedAt: timeOf(pausedAt),
  pauseCause,
  pauseReason,
  pausedUntil: timeOf(pausedUntil),
});

const queue: Rule<Queue, { was?: Pause }> = {
  // A pause replaces another only to change its end. That is how a queue that paused itself is left until morning.
  whyNot: ({ pausedAt, pausedUntil }, { forMs }) =>
    pausedAt && !pausedUntil && !forMs ? 'It is already paused.' : undefined,

  async apply(tx, queues, { reason, forMs }) {
    const pausedUntil = forMs ? after(tx.now, forMs) : null;
    const effects = queues.map((queue) => {
      const length = forMs ? ` for ${duration(forMs)}` : queue.pausedAt ? ', now with no end' : '';
      return {
        detail: `Paused${length}. What is running goes on.`,
        memo: queue.pausedAt ? { was: pauseOf(queue) } : {},
      };
    });
    for (const queue of queues)
      await setPause(tx, queue, {
        pausedAt: tx.now,
        pauseCause: 'operator',
        pauseReason: reason,
        pausedUntil,
      });
    return effects;
  },

  async undo(tx, items, at) {
    const effects: Effect[] = [];
    for (const { row: queue, memo } of items) {
      if (!sameTime(queue.pausedAt, at)) {
        effects.push(skip(`It has been ${queue.pausedAt ? 'paused again' : 'resumed'} since.`));
        continue;
      }
      await setPause(tx, queue, memo.was ? pauseOf(memo.was) : null);
      effects.push({ detail: memo.was ? 'Paused as before.' : 'Resumed.' });
    }
    return effects;
  },
};

export const pause = { queue };
