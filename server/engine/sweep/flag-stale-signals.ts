import { neverStaleMs, pokeKind } from '../../model/signal';
import { Prisma } from '../../platform/generated/client';
import { idsOf } from '../../platform/group';
import type { Step } from '../../platform/sweep-step';
import { batchRows } from '../../platform/sweep-step';
import { aboutSignal, lockOpenSignals, ofSignal, saveSignals } from '../transitions/signal-rows';

export const flagStaleSignals: Step = {
  counts: 'signalsFlagged',
  async run(tx, { afterId }) {
    const signals = await lockOpenSignals(
      tx,
      Prisma.sql`s.id > ${afterId} AND NOT s.stale AND s."staleAfterMs" <> ${neverStaleMs} AND s."staleAt" <= ${tx.now}::timestamptz`,
      { limit: batchRows },
    );
    for (const signal of signals) {
      signal.stale = true;
      // A poke that goes stale causes no further poke.
      signal.pokeAt = signal.kind === pokeKind ? null : tx.now;
      tx.record({ kind: 'signal.flagged', data: ofSignal(signal) }, aboutSignal(signal));
    }
    await saveSignals(tx, signals);
    return idsOf(signals);
  },
};
