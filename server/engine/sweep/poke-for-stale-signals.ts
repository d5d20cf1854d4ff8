import { limits } from '../../model/limits';
import { duration } from '../../model/text';
import { after } from '../../platform/clock';
import { Prisma } from '../../platform/generated/client';
import { byId, idsOf } from '../../platform/group';
import type { Step } from '../../platform/sweep-step';
import { batchRows } from '../../platform/sweep-step';
import { active, alive } from '../readers/daemon';
import { offerSignals } from '../transitions/offer-signals';
import { poke } from '../transitions/send-signals';
import { aboutSignal, lockOpenSignals, ofSignal, unexpired } from '../transitions/signal-rows';

const { sql } = Prisma;

/** The id of the live daemon or running task that `signal s` is for, if there is one. */
const recipient = sql`CASE
  WHEN s."toTaskId" IS NOT NULL THEN (
    SELECT a."taskId" FROM attempt a JOIN daemon d ON d.id = a."daemonId"
    WHERE a."taskId" = s."toTaskId" AND a.outcome IS NULL AND d."lostAt" IS NULL)
  WHEN s."toDaemonId" IS NOT NULL THEN (SELECT id FROM daemon d WHERE id = s."toDaemonId" AND ${alive})
  WHEN s."toDaemonName" IS NOT NULL THEN (
    SELECT id FROM daemon d WHERE name = s."toDaemonName" AND "sourceId" IS NULL AND ${alive})
  ELSE (
    SELECT id FROM daemon d WHERE s."toQueue" = ANY(queues) AND "sourceId" IS NULL AND ${active}
    ORDER BY id = s."holderId" DESC, id LIMIT 1)
  END`;

/** Pokes wake agents and cost money, so a recipient gets one for all its signals, and each signal causes few. */
export const pokeForStaleSignals: Step = {
  counts: 'signalsPoked',
  async run(tx, { afterId }) {
    const signals = await lockOpenSignals(
      tx,
      sql`s.id > ${afterId} AND s."pokeAt" <= ${tx.now}::timestamptz AND ${unexpired(tx)} AND ${recipient} IS NOT NULL`,
      { limit: batchRows },
    );
    if (signals.length === 0) return [];

    for (const signal of signals) {
      const waitMs = signal.staleAfterMs * 2 ** signal.pokes++;
      signal.pokeAt = signal.pokes < limits.automaticPokes ? after(tx.now, waitMs) : null;
      tx.record(
        { kind: 'signal.poked', data: { ...ofSignal(signal), pokes: signal.pokes } },
        aboutSignal(signal),
      );
    }
    await offerSignals(tx, signals);

    const poked = byId(signals);
    const recipients = await tx.db.$queryRaw<{ id: string | null; signalId: string }[]>`
      SELECT ${recipient} AS id, min(s.id) AS "signalId" FROM signal s WHERE s.id = ANY(${idsOf(signals)}::text[]) GROUP BY 1`;
    await poke(
      tx,
      recipients.flatMap(({ id, signalId }) => {
        const oldest = poked.get(signalId);
        if (!id || !oldest) return [];
        const age = duration(tx.now.getTime() - oldest.createdAt.getTime());
        const message = `The “${oldest.kind}” signal ${signalId} has waited ${age} for your acknowledgement.`;
        return { id, to: oldest.toTaskId ? { taskId: id } : { daemonId: id }, message };
      }),
    );
    return idsOf(signals);
  },
};
