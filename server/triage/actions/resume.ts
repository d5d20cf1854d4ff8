import { announce } from '../../engine/transitions/move-task';
import { type Pause, setPause } from '../../engine/transitions/queue-rows';
import { endSickness } from '../../engine/transitions/sick-daemons';
import { type LockedTask, saveTasks } from '../../engine/transitions/task-rows';
import { plural } from '../../model/text';
import { Prisma, type Queue, type Sickness } from '../../platform/generated/client';
import { type Drain, drainOf, noDrain, restoreDrain, setDrain, takesWorkAgain, whyNotTwice } from './drain';
import { pauseOf } from './pause';
import { describeState, whyTooLate } from './put-back';
import { type Effect, type LockedDaemon, type Rule, skip, timeOf } from './rule';
import { blockAgain, endBackOff, release, type Unblocked } from './unblock';

const daemon: Rule<LockedDaemon, Drain & { id: string; sicknesses?: Sickness[] }> = {
  whyNot({ newest, sick }) {
    if (newest.drainRestart && newest.stoppedAt)
      return 'It has exited for its restart, which ended the drain.';
    return newest.drainingSince || sick ? undefined : 'It is not being drained.';
  },
  whyNotAmong: whyNotTwice,

  async apply(tx, daemons, { reason }) {
    const names = daemons.map(({ name }) => name);
    const ended = await endSickness(
      tx,
      Prisma.sql`s.name = ANY(${names}::text[])`,
      `${tx.actor} resumed it: ${reason}`,
    );
    const effects = daemons.map(({ newest }) => ({
      detail: takesWorkAgain(newest),
      memo: {
        ...drainOf(newest),
        id: newest.id,
        sicknesses: ended.filter(({ name }) => name === newest.name),
      },
    }));
    for (const { newest } of daemons) await setDrain(tx, newest, noDrain);
    return effects;
  },

  async undo(tx, items, at) {
    const effects: Effect[] = [];
    for (const {
      row: { newest },
      memo,
    } of items) {
      const { count } = await tx.db.sickness.createMany({
        data: memo.sicknesses ?? [],
        skipDuplicates: true,
      });
      if (count > 0) tx.hint(`daemon:${newest.name}`);
      if (!memo.drainingSince) {
        effects.push(
          count > 0
            ? { detail: 'It is kept from those tasks again.' }
            : skip('It has been found sick again since.'),
        );
        continue;
      }
      const skipReason = newest.drainingSince
        ? 'It has been drained again since.'
        : memo.drainRestart &&
          (memo.id !== newest.id || newest.stoppedAt) &&
          'That generation has ended since.';
      effects.push(skipReason ? skip(skipReason) : await restoreDrain(tx, newest, memo, at));
    }
    return effects;
  },
};

const queue: Rule<Queue, Pause & { trials?: number }> = {
  whyNot: ({ pausedAt }) => (pausedAt ? undefined : 'It is not paused.'),

  async apply(tx, queues) {
    const effects = [];
    for (const queue of queues) {
      const trials = await tx.db.task.count({ where: { queue: queue.name, trial: true } });
      effects.push({
        detail: 'Its tasks can be claimed again.',
        memo: { ...pauseOf(queue), trials },
      });
      await setPause(tx, queue, null);
    }
    return effects;
  },

  async undo(tx, items, at) {
    const effects: Effect[] = [];
    for (const { row: queue, memo } of items) {
      if (queue.pausedAt) {
        effects.push(skip('It has been paused again since.'));
        continue;
      }
      const { trials = 0, ...pause } = memo;
      await setPause(tx, queue, pauseOf(pause));
      const running = await tx.db.attempt.count({
        where: { outcome: null, startedAt: { gt: at }, task: { queue: queue.name, sourceId: null } },
      });
      effects.push({
        detail: 'Paused again.',
        differences: [
          ...(running > 0 ? [`It still runs ${plural(running, 'task')} claimed meanwhile.`] : []),
          ...(trials > 0 ? [`The trial of ${plural(trials, 'task')} has ended.`] : []),
        ],
      });
    }
    return effects;
  },
};

type Trial =
  | Unblocked
  | (Pick<LockedTask, 'attemptCount'> & Partial<Pick<LockedTask, 'trial' | 'notBefore'>>);

/**
 * Lets a task run once although its queue is paused, so that a fix can be tried before the whole queue is
 * resumed.
 */
const task: Rule<LockedTask, Trial> = {
  whyNot: (task) =>
    task.blockCause && task.blockCause !== 'breaker' && task.blockCause !== 'attempt_budget'
      ? `It is ${describeState(task)}, which takes an unblock.`
      : undefined,

  async apply(tx, all, { reason }) {
    const paused = await tx.db.queue.findMany({ where: { pausedAt: { not: null } }, select: { name: true } });
    const tasks = new Set(all.filter((task) => paused.some(({ name }) => name === task.queue)));
    const tripped = [...tasks].filter(({ blockCause }) => blockCause);
    const released = await release(tx, tripped, reason);
    const memos = new Map<LockedTask, Trial | undefined>(
      tripped.map((task, index) => [task, released[index]?.memo]),
    );
    for (const task of tasks) {
      const { attemptCount, trial, notBefore } = task;
      if (!memos.has(task)) memos.set(task, { attemptCount, trial, notBefore });
      task.trial = true;
      endBackOff(task);
      announce(tx, task);
    }
    await saveTasks(tx, [...tasks]);
    return all.map((task) =>
      tasks.has(task)
        ? { detail: 'It may run now.', memo: memos.get(task) }
        : skip('Its queue is not paused.'),
    );
  },

  async undo(tx, items, at) {
    for (const { row } of items) row.trial = false;
    const tripped = items.flatMap(({ row, memo }) => ('block' in memo ? { row, memo } : []));
    const blocked = await blockAgain(tx, tripped, at);
    const effectOn = new Map(tripped.map(({ row }, index) => [row, blocked[index]]));
    const waiting = items.filter(({ row, memo }) => !effectOn.has(row) && !whyTooLate(row, memo));
    for (const { row, memo } of waiting) {
      if ('trial' in memo)
        Object.assign(row, { trial: memo.trial, notBefore: timeOf(memo.notBefore ?? null) });
    }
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
