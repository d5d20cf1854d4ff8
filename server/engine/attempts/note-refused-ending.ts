import * as z from 'zod';
import type { Refusal } from '../../model/errors';
import { RefusedInputCode } from '../../model/event';
import { Id } from '../../model/fields';
import { limits } from '../../model/limits';
import { clip } from '../../model/text';
import type { Context } from '../../platform/context';
import { Prisma } from '../../platform/generated/client';
import { idsOf } from '../../platform/group';
import { storable } from '../../platform/storable';
import { transact } from '../../platform/transaction';
import { mayActFor } from '../authorisation/ownership';
import { aboutAttempt, lockAttempts } from '../transitions/attempt-rows';

const Named = z.object({ id: Id });
const Batch = z.object({ items: z.array(z.unknown()).max(limits.batchItems) });
const Item = z.object({ attemptId: Id });

/**
 * Records that a call to end attempts was refused for what it held. The attempts stay open, so that a corrected call
 * can end them. The call proves that their claims arrived, and its fault is what their leases then run out on.
 */
export async function noteRefusedEnding(
  ctx: Context,
  call: string,
  request: { params: unknown; body: unknown },
  refusal: Refusal,
): Promise<void> {
  const code = RefusedInputCode.safeParse(refusal.code).data;
  if (!code) return;
  const faults = new Map(storable(faultsOf(request, refusal), ctx.masker.mask));
  if (faults.size === 0) return;

  await transact(ctx, ctx.principal.actor, async (tx) => {
    const open = await lockAttempts(
      tx,
      Prisma.sql`a.outcome IS NULL AND a.id = ANY(${[...faults.keys()]}::text[])`,
    );
    const own = open.filter((attempt) => mayActFor(ctx.principal, attempt));
    await tx.db.attempt.updateMany({ where: { id: { in: idsOf(own) } }, data: { confirmed: true } });
    for (const attempt of own) {
      const detail = clip(faults.get(attempt.id) ?? '');
      const error = `Its call to ${call} was refused: ${detail}`;
      if (detail === '' || error === attempt.error) continue;
      await tx.db.attempt.update({ where: { id: attempt.id }, data: { error } });
      const data = { attemptId: attempt.id, number: attempt.number, call, code, outcome: null, detail };
      tx.record({ kind: 'attempt.refused', data }, aboutAttempt(attempt));
    }
  });
}

/** Each attempt that the request names, with its fault. That is empty if another item of its batch was at fault. */
function faultsOf(
  { params, body }: { params: unknown; body: unknown },
  refusal: Refusal,
): [string, string][] {
  const named = Named.safeParse(params).data;
  if (named) return [[named.id, refusal.message]];

  return (Batch.safeParse(body).data?.items ?? []).flatMap((item, index): [string, string][] => {
    const attemptId = Item.safeParse(item).data?.attemptId;
    const prefix = `items[${index}].`;
    const faults = (refusal.errors ?? [])
      .filter(({ field }) => field.startsWith(prefix))
      .map(({ field, message }) => `${field.slice(prefix.length)}: ${message}`);
    return attemptId ? [[attemptId, faults.join('; ')]] : [];
  });
}
