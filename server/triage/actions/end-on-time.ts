// The sweep's steps that end a hold, a pause or a drain whose `forMs` has passed. Each writes an audit entry. None
// gives an agent feedback, since no person has said anything.
import { setPause } from '../../engine/transitions/queue-rows';
import type { ActionType } from '../../model/action';
import type { TargetKind } from '../../model/target-kind';
import { idsOf } from '../../platform/group';
import { batchRows, type Step } from '../../platform/sweep-step';
import type { Tx } from '../../platform/transaction';
import { audit } from './audit';
import { noDrain, setDrain, takesWorkAgain } from './drain';
import { loadHoldEnds, outlastsHold, saveHoldEnds } from './hold';
import { lockTargets } from './lock-targets';
import { describeState, putBack } from './put-back';
import type { Rows } from './rule';
import { summarise } from './summarise';
import { endBackOff, zeroCounters } from './unblock';

interface TimedAction<Kind extends TargetKind> {
  kind: Kind;
  /** The action that a person would have taken to end it. */
  type: ActionType;
  noun: string;
  findDue: (tx: Tx) => Promise<{ id: string }[]>;
  endOf: (row: Rows[Kind]) => Date | null;
  /** Gives a sentence for each row. */
  end: (tx: Tx, rows: Rows[Kind][]) => Promise<string[]>;
}

const step = <Kind extends TargetKind>({
  kind,
  type,
  noun,
  findDue,
  endOf,
  end,
}: TimedAction<Kind>): Step => ({
  async run(tx) {
    const ids = idsOf(await findDue(tx));
    if (ids.length === 0) return [];
    const locked = await lockTargets(tx, kind, ids);
    // Somebody may have ended or lengthened it before the lock was had.
    const due = ids
      .flatMap((id) => locked.get(id) ?? [])
      .filter(({ row }) => (endOf(row) ?? Infinity) <= tx.now);
    if (due.length === 0) return ids;

    const details = await end(
      tx,
      due.map(({ row }) => row),
    );
    const results = due.map(({ id, label, version, about }, index) => ({
      ...{ targetKind: kind, targetId: id, label, version, about },
      outcome: 'applied' as const,
      detail: details[index] ?? '',
    }));
    const summary = await summarise(tx.db, type, false, results);
    const reason = `The ${noun} ended by itself, at the time that was set for it.`;
    await audit(tx, { type, reason, request: {}, summary, warnings: [], results });
    return ids;
  },
});

/** A held task's questions stay on Signals, where the last of them may have been answered meanwhile. */
async function answeredUnderHold({ db }: Tx, tasks: Rows['task'][]): Promise<Set<string>> {
  const rows = await db.$queryRaw<{ id: string }[]>`
    SELECT id FROM task t WHERE id = ANY(${idsOf(tasks)}::text[]) AND "heldOver" ->> 'cause' = 'question'
      AND EXISTS (
        SELECT FROM feedback
        WHERE "taskId" = t.id AND kind = 'answer' AND "createdAt" >= (t."heldOver" ->> 'since')::timestamptz)
      AND NOT EXISTS (SELECT FROM signal WHERE "fromTaskId" = t.id AND "toPeople" AND "endedAt" IS NULL)`;
  return new Set(idsOf(rows));
}

const endHolds = step({
  kind: 'task',
  type: 'unblock',
  noun: 'hold',
  findDue: ({ db, now }) => db.$queryRaw`
    SELECT id FROM task WHERE "blockCause" = 'hold' AND "heldUntil" <= ${now}::timestamptz LIMIT ${batchRows}`,
  endOf: ({ blockCause, heldUntil }) => (blockCause === 'hold' ? heldUntil : null),
  async end(tx, tasks) {
    const ends = await loadHoldEnds(tx, tasks);
    const answered = await answeredUnderHold(tx, tasks);
    const items = tasks.map((task) => {
      const under = ends.get(task.id)?.heldOver;
      if (outlastsHold(under) && !answered.has(task.id)) return { row: task, memo: { block: under } };
      if (under) endBackOff(Object.assign(task, zeroCounters));
      return { row: task, memo: { block: null } };
    });
    await putBack(tx, items);
    await saveHoldEnds(
      tx,
      tasks.map(({ id }) => ({ id, heldUntil: null, heldOver: null })),
    );
    return tasks.map((task) => `Now ${describeState(task)}.`);
  },
});

const endPauses = step({
  kind: 'queue',
  type: 'resume',
  noun: 'pause',
  findDue: ({ db, now }) => db.$queryRaw`
    SELECT name AS id FROM queue WHERE "pausedUntil" <= ${now}::timestamptz LIMIT ${batchRows}`,
  endOf: ({ pausedUntil }) => pausedUntil,
  async end(tx, queues) {
    for (const queue of queues) await setPause(tx, queue, null);
    return queues.map(() => 'Its tasks can be claimed again.');
  },
});

const endDrains = step({
  kind: 'daemon',
  type: 'resume',
  noun: 'drain',
  findDue: ({ db, now }) => db.$queryRaw`
    SELECT id FROM daemon WHERE "supersededAt" IS NULL AND "drainUntil" <= ${now}::timestamptz LIMIT ${batchRows}`,
  endOf: ({ newest }) => newest.drainUntil,
  async end(tx, daemons) {
    for (const { newest } of daemons) await setDrain(tx, newest, noDrain);
    return daemons.map(({ newest }) => takesWorkAgain(newest));
  },
});

export const endOnTime = [endHolds, endPauses, endDrains];
