import { announce } from '../../engine/transitions/move-task';
import { type Pause, setPause } from '../../engine/transitions/queue-rows';
import { type LockedTask, saveTasks } from '../../engine/transitions/task-rows';
import type { Queue } from '../../platform/generated/client';
import { type Drain, drainOf, setDrain } from './drain';
import { describeState, whyTooLate } from './put-back';
import { type Effect, type LockedDaemon, type Rule, skip, timeOf } from './rule';
import { blockAgain, endBackOff, release, type Unblocked } from './unblock';

const daemon: Rule<LockedDaemon, Drain & { id: string }> = {
  whyNot: ({ newest }) => (newest.drainingSince ? undefined : 'It is not being drained.'),

  async apply(tx, daemons) {
    const effects = daemons.map(({ newest }) => ({
      detail: 'It takes work again.',
      memo: { ...drainOf(newest), id: newest.id },
    }));
    const none = { drainingSince: null, drainDeadlineAt: null, drainReason: null, drainRestart: false };
    for (const { newest } of daemons) await setDrain(tx, newest, none);
    return effects;
  },

  async undo(tx, items) {
    const effects: Effect[] = [];
    for (const {
      row: { newest },
      memo,
    } of items) {
      const skipReason = newest.drainingSince
        ? 'It has been drained again since.'
        : memo.drainRestart && memo.id !== newest.id && 'It has restarted since.';
      if (!skipReason) await setDrain(tx, newest, memo);
      effects.push(skipReason ? skip(skipReason) : { detail: 'Draining as before.' });
    }
    return effects;
  },
};

const queue: Rule<Queue, Pause> = {
  whyNot: ({ pausedAt }) => (pausedAt ? undefined : 'It is not paused.'),

  async apply(tx, queues) {
    const effects = queues.map(({ pausedAt, pauseCause, pauseReason }) => ({
      detail: 'Its tasks can be claimed again.',
      memo: { pausedAt, pauseCause, pauseReason },
    }));
    for (const queue of queues) await setPause(tx, queue, null);
    return effects;
  },

  async undo(tx, items) {
    const effects: Effect[] = [];
    for (const { row: queue, memo } of items) {
      effects.push(
        queue.pausedAt ? skip('It has been paused again since.') : { detail: 'Paused as before.' },
      );
      if (!queue.pausedAt) await setPause(tx, queue, { ...memo, pausedAt: timeOf(memo.pausedAt) });
    }
    return effects;
  },
};

/**
 * Lets a task run once although its queue is paused, so that a fix can be tried before the whole queue is
 * resumed.
 */
const task: Rule<LockedTask, Unblocked | { attemptCount: number }> = {
  whyNot: (task) =>
    task.blockCause && task.blockCause !== 'breaker' && task.blockCause !== 'attempt_budget'
      ? `It is ${describeState(task)}, which takes an unblock.`
      : undefined,

  async apply(tx, all, { reason }) {
    const paused = await tx.db.queue.findMany({ where: { pausedAt: { not: null } }, select: { name: true } });
    const tasks = new Set(all.filter((task) => paused.some(({ name }) => name === task.queue)));
    const tripped = [...tasks].filter(({ blockCause }) => blockCause);
    const released = await release(tx, tripped, reason);
    const memos = new Map(tripped.map((task, index) => [task, released[index]?.memo]));
    for (const task of tasks) {
      task.trial = true;
      endBackOff(task);
      announce(tx, task);
    }
    await saveTasks(tx, [...tasks]);
    return all.map((task) =>
      tasks.has(task)
        ? { detail: 'It may run now.', memo: memos.get(task) ?? { attemptCount: task.attemptCount } }
        : skip('Its queue is not paused.'),
    );
  },

  async undo(tx, items, at) {
    for (const { row } of items) row.trial = false;
    const tripped = items.flatMap(({ row, memo }) => ('block' in memo ? { row, memo } : []));
    const blocked = await blockAgain(tx, tripped, at);
    const effectOn = new Map(tripped.map(({ row }, index) => [row, blocked[index]]));
    const waiting = items.filter(({ row, memo }) => !effectOn.has(row) && !whyTooLate(row, memo));
    await saveTasks(
      tx,
      waiting.map(({ row }) => row),
    );
    return items.map(({ row, memo }) => {
      const skipReason = whyTooLate(row, memo);
      return (
        effectOn.get(row) ?? (skipReason ? skip(skipReason) : { detail: 'It waits for its queue again.' })
      );
    });
  },
};

export const resume = { task, daemon, queue };
