import { endSignals } from '../../engine/transitions/end-signals';
import { aboutSignal, lockOpenSignals, lockSignals } from '../../engine/transitions/signal-rows';
import { lockTasks, lockTasksWhere } from '../../engine/transitions/task-rows';
import { invalid } from '../../model/errors';
import { describeAddress, pokeKind } from '../../model/signal';
import { plural } from '../../model/text';
import { quoted } from '../../model/words';
import { Prisma } from '../../platform/generated/client';
import type { Tx } from '../../platform/transaction';
import { type FormerSignal, formerSignals, reopenAlong } from './cancel-signals';
import { retargetSignals, type SignalMove } from './retarget-signals';
import { retargetTasks, type TaskMove } from './retarget-tasks';
import { type Effect, type LockedDaemon, type ActionInput, type SideEffect, type Rule, skip } from './rule';

const { sql } = Prisma;

/** By the id of what was moved. */
interface Moves {
  tasks: Record<string, TaskMove>;
  signals: Record<string, SignalMove>;
  /** Its open pokes, which were cancelled. */
  pokes?: Record<string, FormerSignal>;
}

/** Moves all that is addressed to a daemon: its pinned tasks and its open signals. */
export const retargetDaemons: Rule<LockedDaemon, Moves> = {
  whyNot({ id, name, supersededAt }, { to }) {
    if (supersededAt) return 'A newer generation has taken over its work.';
    const itself =
      to && (('daemonName' in to && to.daemonName === name) || ('daemonId' in to && to.daemonId === id));
    return itself ? 'It is the destination.' : undefined;
  },

  async apply(tx, daemons, request) {
    const effects = [];
    for (const daemon of daemons) effects.push(await moveAll(tx, daemon, request));
    return effects;
  },

  async undo(tx, items) {
    const effects = [];
    for (const { memo } of items) effects.push(await moveBack(tx, memo));
    return effects;
  },
};

async function moveAll(tx: Tx, { id, name }: LockedDaemon, request: ActionInput): Promise<Effect<Moves>> {
  if (!request.to || 'taskId' in request.to)
    throw invalid('to', "A daemon's work goes to a queue or another daemon");
  const tasks = await lockTasksWhere(
    tx,
    sql`t.state IN ('blocked', 'waiting', 'ready', 'running') AND t."daemonName" = ${name} AND t."sourceId" IS NULL`,
  );
  const taskEffects = await retargetTasks.apply(tx, tasks, request);
  const inbox = await lockOpenSignals(tx, sql`(s."toDaemonName" = ${name} OR s."toDaemonId" = ${id})`);
  const signals = inbox.filter(({ kind }) => kind !== pokeKind);
  const signalEffects = await retargetSignals.apply(tx, signals, request);
  // A poke asks this daemon for a sign of life, and means nothing to another.
  const openPokes = inbox.filter(({ kind }) => kind === pokeKind);
  const pokes = await formerSignals(tx, openPokes);
  await endSignals(tx, openPokes, 'cancelled');

  if (tasks.length + inbox.length === 0) return skip('It has no pinned tasks and no open signals.');
  return {
    detail: `${count(tasks, signals)} now with ${describeAddress(request.to)}.`,
    memo: { tasks: memosOf(tasks, taskEffects), signals: memosOf(signals, signalEffects), pokes },
    sideEffects: [
      ...sideEffectsOf(tasks, taskEffects, (task) => ({ task })),
      ...sideEffectsOf(signals, signalEffects, aboutSignal),
    ],
  };
}

async function moveBack(tx: Tx, moves: Moves): Promise<Effect> {
  const tasks = await lockTasks(tx, Object.keys(moves.tasks));
  const taskEffects = await retargetTasks.undo(tx, withMemos(tasks, moves.tasks));
  const signals = await lockSignals(tx, sql`s.id = ANY(${Object.keys(moves.signals)}::text[])`);
  const signalEffects = await retargetSignals.undo(tx, withMemos(signals, moves.signals));

  const pokes = await lockSignals(tx, sql`s.id = ANY(${Object.keys(moves.pokes ?? {})}::text[])`);
  const reopened = (await reopenAlong(tx, pokes, moves.pokes ?? {}))(pokes);

  const backTasks = sideEffectsOf(tasks, taskEffects, (task) => ({ task }));
  const backSignals = sideEffectsOf(signals, signalEffects, aboutSignal);
  const sideEffects = [...backTasks, ...backSignals, ...reopened.sideEffects];
  return {
    detail: `${count(backTasks, backSignals)} back.`,
    skipped: sideEffects.length === 0,
    sideEffects,
    differences: [
      ...tasks.flatMap(({ title }, index) => differencesOf(quoted(title), taskEffects[index])),
      ...signals.flatMap(({ id }, index) => differencesOf(id, signalEffects[index])),
      ...reopened.differences,
    ],
  };
}

const differencesOf = (name: string, effect?: Effect) =>
  (effect?.skipped ? [effect.detail] : (effect?.differences ?? [])).map((sentence) => `${name}: ${sentence}`);

const count = (tasks: unknown[], signals: unknown[]) =>
  `${plural(tasks.length, 'task')} and ${plural(signals.length, 'signal')}`;

const memosOf = <Memo>(rows: { id: string }[], effects: Effect<Memo>[]) =>
  Object.fromEntries(
    rows.flatMap(({ id }, index) => (effects[index]?.memo ? [[id, effects[index].memo]] : [])),
  );

const withMemos = <Row extends { id: string }, Memo>(rows: Row[], memos: Record<string, Memo>) =>
  rows.map((row) => ({ row, memo: memos[row.id] as Memo }));

const sideEffectsOf = <Row>(
  rows: Row[],
  effects: Effect<unknown>[],
  aboutOf: (row: Row) => SideEffect['about'],
): SideEffect[] =>
  rows.flatMap((row, index) => {
    const effect = effects[index];
    return effect && !effect.skipped ? { about: aboutOf(row), detail: effect.detail } : [];
  });
