import * as z from 'zod';
import { heldUpBehind } from '../engine/readers/held-up';
import { keptBy } from '../engine/readers/kept-by';
import { addressOf, toSignal } from '../engine/readers/signal';
import { Signal } from '../model/signal';
import type { Db } from '../platform/database';
import { byId, groupBy, idsOf } from '../platform/group';
import { loadRecipients, Recipient } from './recipients';

const shownWaiters = 25;

const TaskLabel = z.object({ id: z.string(), title: z.string() });

/** A signal as a list shows it: nothing large, and enough to say who should answer and who waits. */
export const SignalRow = Signal.omit({ payload: true, reply: true, ageMs: true }).extend({
  recipient: Recipient,
  keptBy: z.string().nullable().describe('The name of the idle daemon that keeps it for its next task'),
  fromTask: TaskLabel.nullable(),
  waiters: z.array(TaskLabel).describe('The first of the tasks that wait for its acknowledgement'),
  waiterCount: z.int(),
  heldUpCount: z.int().describe('How many other tasks wait behind those'),
});
export type SignalRow = z.infer<typeof SignalRow>;

/** In the order asked for. */
export async function loadSignalRows(db: Db, ids: string[], now: Date): Promise<SignalRow[]> {
  if (ids.length === 0) return [];
  const rows = byId(
    await db.signal.findMany({ where: { id: { in: ids } }, omit: { payload: true, reply: true } }),
  );
  const signals = ids.flatMap((id) => rows.get(id) ?? []);
  const select = { id: true, title: true };
  const senders = byId(
    await db.task.findMany({
      where: { id: { in: signals.flatMap(({ fromTaskId }) => fromTaskId ?? []) } },
      select,
    }),
  );
  const waits = await db.wait.findMany({
    where: { signalId: { in: ids }, state: 'open' },
    select: { signalId: true, task: { select } },
    orderBy: { taskId: 'asc' },
  });
  const waitsFor = groupBy(waits, ({ signalId }) => signalId);
  const heldUp = await heldUpBehind(
    db,
    waits.map(({ task }) => task.id),
  );
  const keepers = byId(
    await db.$queryRaw<{ id: string; name: string | null }[]>`
      SELECT id, ${keptBy} AS name FROM signal s WHERE id = ANY(${ids}::text[])`,
  );
  const recipientAt = await loadRecipients(db, signals.map(addressOf));

  return signals.map((row) => {
    const { payload, reply, ageMs, ...signal } = toSignal({ ...row, payload: null, reply: null }, now);
    const waiters = waitsFor.get(row.id)?.map(({ task }) => task) ?? [];
    return {
      ...signal,
      recipient: recipientAt(signal.to),
      keptBy: keepers.get(row.id)?.name ?? null,
      fromTask: senders.get(row.fromTaskId ?? '') ?? null,
      waiters: waiters.slice(0, shownWaiters),
      waiterCount: waiters.length,
      heldUpCount: heldUp(idsOf(waiters)),
    };
  });
}
