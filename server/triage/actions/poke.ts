import { announce } from '../../engine/transitions/move-task';
import { offerSignals } from '../../engine/transitions/offer-signals';
import { endHolds } from '../../engine/transitions/provider-refusals';
import { poke as sendPokes, type SentPoke } from '../../engine/transitions/send-signals';
import type { LockedSignal } from '../../engine/transitions/signal-rows';
import { type LockedTask, saveTasks } from '../../engine/transitions/task-rows';
import type { Effect, LockedDaemon, Rule } from './rule';

const sent = (poke?: SentPoke): Effect => ({
  detail: poke?.reused ? 'Its open poke is offered again.' : 'A poke is on its way.',
  pokeId: poke?.id,
});

const messageOf = (reason: string) => reason || 'What is your status?';

const daemon: Rule<LockedDaemon> = {
  whyNot: ({ stoppedAt, supersededAt }) =>
    stoppedAt ? 'It has stopped.' : supersededAt ? 'A newer generation has taken over.' : undefined,

  async apply(tx, daemons, { reason }) {
    const pokes = await sendPokes(
      tx,
      daemons.map(({ id }) => ({ id, to: { daemonId: id }, message: messageOf(reason) })),
    );
    return daemons.map(({ id, lostAt }) => ({
      ...sent(pokes.get(id)),
      ...(lostAt && { detail: 'It is lost, and gets the poke if it returns.' }),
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
    const pokes = await sendPokes(
      tx,
      running.map(({ id }) => ({ id, to: { taskId: id }, message: messageOf(reason) })),
    );
    const delayed = new Set(
      tasks.filter(({ state, notBefore }) => state === 'ready' && notBefore && notBefore > tx.now),
    );
    for (const task of delayed) task.notBefore = null;
    await saveTasks(tx, [...delayed]);
    const held = await endHolds(
      tx,
      tasks.flatMap(({ state, queue }) => (state === 'ready' ? queue : [])),
    );
    return tasks.map((task) => {
      announce(tx, task);
      if (task.state === 'running') return sent(pokes.get(task.id));
      if (held.has(task.queue)) return { detail: 'It and its queue no longer wait for the provider.' };
      return {
        detail: delayed.has(task)
          ? 'Its back-off is over.'
          : 'It can be claimed, and its daemons look again.',
      };
    });
  },
};

export const poke = { task, signal, daemon };
