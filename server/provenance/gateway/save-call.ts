import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '../../platform/context';
import { refusalOf } from '../../platform/refusal-of';
import { transact } from '../../platform/transaction';
import type { AnswerBuffer } from './answer-buffer';
import type { Call } from './call';
import { type CallResult, recordCall } from './record';

const retryMs = 1000;

/**
 * Records a call, retrying while the database is down. The client is released after the first try, since its answer
 * has been paid for and should not be lost to our outage.
 */
export async function persist(
  ctx: Context,
  call: Call,
  result: CallResult,
  buffer: AnswerBuffer,
  release: () => void,
) {
  const outage = () =>
    saveCall(ctx, call, result, buffer).then(
      () => false,
      (error: unknown) => refusalOf(error, ctx.log).code === 'unavailable',
    );
  let again = await outage();
  release();
  while (again && (await sleep(retryMs, true, { signal: call.stopped }).catch(() => false)))
    again = await outage();
}

function saveCall(ctx: Context, call: Call, result: CallResult, buffer: AnswerBuffer): Promise<void> {
  const { request, opening, client } = call;
  return transact(ctx, ctx.principal.actor, async (tx) => {
    const finished = await tx.db.$executeRaw`
      WITH confirmed AS (UPDATE attempt SET confirmed = true WHERE id = ${opening.attemptId} AND NOT confirmed)
      UPDATE model_call SET state = ${result.error ? 'failed' : 'answered'}::"ModelCallState", opening = '{}'
      WHERE id = ${buffer.callId} AND state = 'open'`;
    // The sweep took this process for dead, and has recorded the call.
    if (finished === 0) return;
    await recordCall(tx, ctx.masker, opening, result);
    // Without a key, an answer that reaches its client is never given again, so its bytes need not be kept.
    if (!result.error && (request.keyed || client.hungUp.aborted)) await buffer.save(tx.db);
    tx.hint(`call:${buffer.callId}`);
  });
}
