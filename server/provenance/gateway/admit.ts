import { randomBytes } from 'node:crypto';
import { mayBeCapped, refuseAtCap } from '../../engine/spend/caps';
import { callingAttempt } from '../../engine/transitions/fence';
import { progressed } from '../../engine/transitions/progress';
import { limits } from '../../model/limits';
import { idOfSpan } from '../../model/span';
import { clip } from '../../model/text';
import { rootSpanIdOf, traceIdOf } from '../../model/traceparent';
import { after } from '../../platform/clock';
import type { Context } from '../../platform/context';
import { insertAll } from '../../platform/database';
import { storable } from '../../platform/storable';
import { transact } from '../../platform/transaction';
import { decide, type Earlier, mayBeRetry } from './decide';
import { wordsOf } from './messages';
import type { ModelRequest } from './read-request';
import type { CallOpening } from './record';

export type Caller = NonNullable<Context['principal']['attempt']>;

/**
 * Decides whether a request goes upstream or gets an earlier call's answer. Locking the attempt's row serialises its
 * requests across server processes.
 */
export async function admit(ctx: Context, caller: Caller, request: ModelRequest): Promise<CallOpening> {
  const { thread, digest } = request;
  const described = describe(ctx, caller, request);
  const capped = request.endpoint.billed && (await mayBeCapped(ctx.settings, described, ctx.clock.now()));
  const admitted = await transact(ctx, ctx.principal.actor, async (tx) => {
    const [attempt] = await tx.db.$queryRaw<{ daemonId: string; capped: boolean }[]>`
      UPDATE attempt SET ${progressed(tx.now)}, confirmed = true
      WHERE id = ${caller.id} AND outcome IS NULL RETURNING "daemonId", ${capped}::boolean AS capped`;
    // The attempt has ended. This records the refused call and throws.
    if (!attempt) await callingAttempt(tx, ctx.principal, 'gateway');

    const earlier = mayBeRetry(request)
      ? await tx.db.$queryRaw<Earlier[]>`
          SELECT id, digest, first, state::text, "leaseExpiresAt", abandoned FROM model_call
          WHERE "attemptId" = ${caller.id} AND thread = ${thread} ORDER BY "startedAt" DESC`
      : [];
    const admission = decide(request, earlier, tx.now);
    if ('first' in admission && attempt?.capped) return undefined;
    const opening: CallOpening = {
      ...described,
      about: {
        task: { id: caller.taskId, briefId: caller.briefId },
        daemonId: attempt?.daemonId,
        actor: tx.actor,
      },
      decision: admission.decision,
      originalSpanId: 'originalId' in admission ? admission.originalId : null,
      startedAt: tx.now.toISOString(),
    };
    if ('first' in admission) {
      await insertAll(tx.db, 'model_call', [
        {
          id: opening.spanId,
          attemptId: caller.id,
          thread,
          digest,
          first: admission.first,
          opening,
          state: 'open',
          abandoned: false,
          startedAt: tx.now,
          leaseExpiresAt: after(tx.now, limits.modelLeaseMs),
        },
      ]);
    } else if (!request.keyed) {
      await tx.db.$executeRaw`UPDATE model_call SET abandoned = false WHERE id = ${admission.originalId}`;
    }
    return opening;
  });
  if (admitted) return admitted;
  await refuseAtCap(ctx, described);
  // The cap was raised in between.
  return admit(ctx, caller, request);
}

function describe({ masker }: Context, caller: Caller, request: ModelRequest) {
  const { upstream, path, endpoint, model, stream, traceparent } = request;
  const label = (words: string, length?: number) => clip(storable(words, masker.mask), length) || null;
  const traceId = traceIdOf(caller.id);
  const [, parentTraceId, parentSpanId] = /^00-(\w{32})-([0-9a-f]{16})-/.exec(traceparent) ?? [];
  return {
    attemptId: caller.id,
    spanId: idOfSpan(traceId, randomBytes(8).toString('hex')),
    // If the agent made its own span for this call, ours goes under it, so that the tokens are not counted twice.
    parentSpanId: (parentTraceId === traceId && parentSpanId) || rootSpanIdOf(caller.id),
    operation: endpoint.operation,
    upstream,
    path,
    model: label(model, limits.nameLength),
    stream,
    request: label(wordsOf(lastMessageOf(request))),
  };
}

/** Converts only the end of the conversation, so that a long one does not delay the call. */
function lastMessageOf({ endpoint: { protocol }, json = {} }: ModelRequest) {
  const turns = json[protocol.conversation];
  const end = Array.isArray(turns) ? { ...json, [protocol.conversation]: turns.slice(-1) } : json;
  return protocol.readPrompt(end).messages.slice(-1);
}
