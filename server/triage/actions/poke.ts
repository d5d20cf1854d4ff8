import { announce } from '../../engine/transitions/move-task';
import { offerSignals } from '../../engine/transitions/offer-signals';
import { poke as sendPokes } from '../../engine/transitions/send-signals';
import type { LockedSignal } from '../../engine/transitions/signal-rows';
import { type LockedTask, saveTasks } from '../../engine/transitions/task-rows';
import type { LockedDaemon, Rule } from './rule';

const sent = (reused: boolean) => (reused ? 'Its open poke is offered again.' : 'A poke is on its way.');

const daemon: Rule<LockedDaemon> = {
  whyNot: ({ stoppedAt, supersededAt }) =>
    stoppedAt ? 'It has stopped.' : supersededAt ? 'A newer generation has taken over.' : undefined,

  async apply(tx, daemons, { reason }) {
    const reused = await sendPokes(
      tx,
      daemons.map(({ id }) => ({ id, to: { daemonId: id }, message: reason })),
    );
    return daemons.map(({ id, lostAt }) => ({
      detail: lostAt ? 'It is lost, and gets the poke if it returns.' : sent(reused.has(id)),
    }));
  },
};

const signal: Rule<LockedSignal> = {
  async apply(tx, signals) {
    await offerSignals(tx, signals);
    return signals.map(() => ({ detail: 'It is offered again now.' }));
  },
};

const task: Rule<LockedTask> = {
  async apply(tx, tasks, { reason }) {
    const running = tasks.filter(({ state }) => state === 'running');
    const reused = await sendPokes(
      tx,
      running.map(({ id }) => ({ id, to: { taskId: id }, message: reason })),
    );
    const delayed = new Set(
      tasks.filter(({ state, notBefore }) => state === 'ready' && notBefore && notBefore > tx.now),
    );
    for (const task of delayed) task.notBefore = null;
    await saveTasks(tx, [...delayed]);
    return tasks.map((task) => {
      announce(tx, task);
      if (task.state === 'running') return { detail: sent(reused.has(task.id)) };
      return {
        detail: delayed.has(task)
          ? 'Its back-off is over.'
          : 'It can be claimed, and its daemons look again.',
      };
    });
  },
};

export const poke = { task, signal, daemon };
