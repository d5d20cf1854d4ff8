import { Refusal } from '../../model/errors';
import { limits } from '../../model/limits';
import { blocked } from '../../model/settle';
import { hasReached } from '../../model/spend';
import type { Context } from '../../platform/context';
import { Prisma } from '../../platform/generated/client';
import { transact, type Tx } from '../../platform/transaction';
import { type Cap, capsOver, describeReached, isReached, loadCaps, nameOf } from '../readers/caps';
import type { LockedAttempt } from '../transitions/attempt-rows';
import { endAttempts } from '../transitions/end-attempts';
import { fence, lockAttempt } from '../transitions/fence';
import { configuredTariff, type PriceSettings, type Served, tariffOf } from './prices';
import { cannotBeKept, silentCalls, tooManyUncounted } from './uncounted-calls';

const { sql } = Prisma;

export type NextCall = Served & { attemptId: string };

/**
 * A condition on `attempt a` that is true whenever `refuseAtCap` would refuse the call. It takes no lock, so the gateway can put it
 * in a statement that it makes anyway.
 */
export async function mayBeCapped(settings: PriceSettings, call: NextCall, now: Date): Promise<Prisma.Sql> {
  const unpriced = (await configuredTariff(settings, call))
    ? sql`false`
    : sql`NOT EXISTS (SELECT FROM price WHERE model = ${call.model?.toLowerCase() ?? ''})`;
  return sql`EXISTS (
    SELECT FROM ${capsOver(sql`a."taskId"`, sql`a.queue`, now)} c
    WHERE ${isReached} OR (c."maxCostUsd" IS NOT NULL AND ${unpriced})
      OR ${silentCalls} >= ${limits.uncountedCalls} OR ${tooManyUncounted})`;
}

/** Stops the attempt and throws, if a cap forbids its next call. */
export async function refuseAtCap(ctx: Context, call: NextCall): Promise<void> {
  const reason = await transact(ctx, 'gateway', async (tx) => {
    const attempt = fence(await lockAttempt(tx, ctx.principal, call.attemptId), 'gateway');
    const priced = await tariffOf(tx.db, tx.settings, call);
    return stopAtCap(tx, attempt, await capsOfAttempt(tx, attempt), priced ? null : call);
  });
  if (reason) throw new Refusal('spend_cap', reason);
}

export async function capsOfAttempt(tx: Tx, { task, queue }: LockedAttempt): Promise<Cap[]> {
  return (await loadCaps(tx.db, [{ id: task.id, queue }], tx.now))(task.id);
}

/**
 * Ends an open attempt if one of its caps is reached or cannot be kept, and returns why. `unpriced` is the model that
 * it is using, if that has no price. Its task is blocked, except at a queue's cap, which the next day lifts.
 */
export async function stopAtCap(tx: Tx, attempt: LockedAttempt, caps: Cap[], unpriced: Served | null) {
  const reached = caps.find(hasReached);
  const reason = reached ? describeReached(reached) : await whyUnenforceable(tx, attempt, caps, unpriced);
  if (!reason) return null;

  // The task did nothing wrong, and must be able to go on even if this was its last attempt.
  attempt.task.budgetUsed = Math.max(0, attempt.task.budgetUsed - 1);
  const placement = reached?.kind === 'queue' ? undefined : blocked('spend_cap', reason);
  await endAttempts(tx, [{ attempt, outcome: 'revoked', error: reason, placement }]);
  return reason;
}

/** The end of the block reason for a model with no price. Setting the price finds blocked tasks by this text. */
export const noPriceFor = (model: string) => `there is no price for the model "${model}".`;
export const modelWithoutPrice = (reason: string) => /no price for the model "(.*)"\.$/s.exec(reason)?.[1];

async function whyUnenforceable(tx: Tx, attempt: LockedAttempt, caps: Cap[], unpriced: Served | null) {
  const inDollars = caps.find((cap) => cap.maxCostUsd !== null);
  if (inDollars && unpriced) {
    const lack = unpriced.model ? noPriceFor(unpriced.model) : 'a call names no model, so it has no price.';
    return `${nameOf(inDollars)} has a cap in dollars, and ${lack}`;
  }
  if (!caps[0]) return null;
  const counts = await tx.db.$queryRaw<
    (Pick<Cap, 'kind' | 'title'> & { silent: number; tooMany: boolean })[]
  >`
    SELECT c.kind, c.title, ${silentCalls}::int AS silent, ${tooManyUncounted} AS "tooMany"
    FROM attempt a, ${capsOver(sql`a."taskId"`, sql`a.queue`, tx.now)} c WHERE a.id = ${attempt.id}`;
  const silent = counts[0]?.silent ?? 0;
  if (silent >= limits.uncountedCalls)
    return `${nameOf(caps[0])} has a cap, and ${silent} answers ${cannotBeKept}`;
  const blind = counts.find(({ tooMany }) => tooMany);
  return blind ? `${nameOf(blind)} has a cap, and too many calls were cut short or ${cannotBeKept}` : null;
}
