import { setPause } from '../../engine/transitions/queue-rows';
import type { Queue } from '../../platform/generated/client';
import { type Effect, type Rule, sameTime, skip } from './rule';

const queue: Rule<Queue, object> = {
  whyNot: ({ pausedAt }) => (pausedAt ? 'It is already paused.' : undefined),

  async apply(tx, queues, { reason }) {
    for (const queue of queues)
      await setPause(tx, queue, { pausedAt: tx.now, pauseCause: 'operator', pauseReason: reason });
    return queues.map(() => ({ detail: 'Paused. What is running goes on.', memo: {} }));
  },

  async undo(tx, items, at) {
    const effects: Effect[] = [];
    for (const { row: queue } of items) {
      const untouched = sameTime(queue.pausedAt, at);
      if (untouched) await setPause(tx, queue, null);
      effects.push(untouched ? { detail: 'Resumed.' } : skip('It has been resumed since.'));
    }
    return effects;
  },
};

export const pause = { queue };
