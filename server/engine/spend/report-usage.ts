import { invalid } from '../../model/errors';
import { ById } from '../../model/fields';
import { exactly, leftOf, UsageReceipt, UsageReport } from '../../model/spend';
import { commit } from '../../platform/commit';
import type { Tx } from '../../platform/transaction';
import { verb } from '../../platform/verb';
import { type Cap } from '../readers/caps';
import { fence, lockAttempt } from '../transitions/fence';
import { capsOfAttempt, stopAtCap } from './caps';
import { recordSpend } from './ledger';
import { noTokens } from './prices';

export const reportUsage = verb({
  summary: 'Report model use that the gateway did not see, and learn whether a cap is reached',
  allow: ['daemon', 'attempt'],
  input: ById.extend(UsageReport.shape),
  output: UsageReceipt,
  run: (ctx, { id, model = null, provider = null, costUsd, final, ...counts }) =>
    commit(ctx, async (tx) => {
      const attempt = await lockAttempt(tx, ctx.principal, id);
      // A daemon hears of the last tokens only after it has stopped its agent, and they were paid for all the same.
      if (ctx.principal.attempt) fence(attempt, 'report usage');

      const stated = Object.entries<number | undefined>(counts).filter(([, count]) => count);
      const tokens = stated.length > 0 ? { ...noTokens, ...Object.fromEntries(stated) } : null;
      if (tokens && tokens.cacheReadTokens + tokens.cacheWriteTokens > tokens.inputTokens)
        throw invalid('inputTokens', 'Must include the cache reads and writes');

      const served = { model, upstream: provider };
      const counted = Boolean(tokens ?? costUsd) && !(await usedGateway(tx, id));
      const call = { ...served, id: tx.newId('report'), attemptId: id, at: tx.now, tokens };
      const recorded = counted ? await recordSpend(tx, { ...call, reported: { costUsd } }) : null;

      const caps = await capsOfAttempt(tx, attempt);
      const mayStop = attempt.outcome === null && !final;
      const stopped = mayStop ? await stopAtCap(tx, attempt, caps, recorded?.unpriced ? served : null) : null;
      return {
        counted,
        stopped,
        remaining: { costUsd: least(caps, 'costUsd'), tokens: least(caps, 'tokens') },
      };
    }),
});

/** An agent reports the same calls that it made through the gateway, and they must count once. */
async function usedGateway({ db }: Tx, attemptId: string): Promise<boolean> {
  const [{ used }] = await db.$queryRaw<[{ used: boolean }]>`
    SELECT EXISTS (SELECT FROM spend WHERE "attemptId" = ${attemptId} AND NOT reported)
      OR EXISTS (SELECT FROM model_call WHERE "attemptId" = ${attemptId} AND state = 'open') AS used`;
  return used;
}

function least(caps: Cap[], unit: 'costUsd' | 'tokens'): number | null {
  const left = caps.flatMap((cap) => leftOf(cap)[unit] ?? []);
  return left.length > 0 ? Number(exactly(Math.max(0, Math.min(...left)))) : null;
}
