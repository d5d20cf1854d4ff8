import type { Context } from '../../platform/context';
import { transact } from '../../platform/transaction';
import { AnswerBuffer } from './answer-buffer';
import type { Call } from './call';
import { hasFailed } from './decide';
import type { Failure } from './failure';
import type { Head } from './client-response';
import { readAnswer } from './read-answer';
import { recordCall } from './record';

const lookIntervalMs = 500;

/**
 * Gives a retry the answer of its original, as far as that has come and then as it comes. Answers false, with
 * nothing sent or recorded, if the original failed before there was anything to give.
 */
export async function follow(ctx: Context, call: Call, originalId: string): Promise<boolean> {
  const { request, opening, client, stopped } = call;
  const buffer = new AnswerBuffer(ctx, originalId);
  const { state, firstByteAt } = await play(ctx, call, buffer);
  if (state === 'failed' && !buffer.head) return false;

  const errors = {
    answered: null,
    failed: 'The stream that it had joined broke off.',
    open:
      (stopped.reason as Failure | undefined)?.message ?? 'The client hung up before the answer was whole.',
  };
  const callResult = {
    error: errors[state],
    endedAt: ctx.clock.now(),
    status: buffer.head?.status,
    firstByteAt,
    request,
    reading: buffer.head && readAnswer(request.endpoint, buffer.head, buffer.whole()),
    hungUp: client.hungUp.aborted,
  };
  await transact(ctx, ctx.principal.actor, (tx) => recordCall(tx, ctx.masker, opening, callResult));
  (state === 'answered' ? client.end : client.cut)();
  return true;
}

async function play({ db, clock, hints }: Context, { client, stopped }: Call, buffer: AnswerBuffer) {
  const leaving = AbortSignal.any([client.hungUp, stopped]);
  const watch = hints.watch([`call:${buffer.callId}`]);
  let firstByteAt: Date | undefined;
  try {
    for (
      let heard = false;
      !leaving.aborted;
      heard = (await watch.wait(lookIntervalMs, leaving)).length > 0
    ) {
      // The state is read before the chunks, so an answer that is whole has none still to come.
      const original = await db.modelCall.findUnique({
        where: { id: buffer.callId },
        select: { state: true, leaseExpiresAt: true, head: true },
      });
      const notKept = original?.state === 'answered' && !original.head;
      if (!original || notKept || hasFailed(original, clock.now()))
        return { state: 'failed', firstByteAt } as const;

      if (original.head && !buffer.head) client.begin((buffer.head = original.head as unknown as Head));
      for (let piece; buffer.head && (piece = await buffer.loadNext());) {
        firstByteAt ??= clock.now();
        await client.write(piece, stopped);
      }
      if (original.state === 'answered') return { state: 'answered', firstByteAt } as const;
      // Tells the original's process to share its stream. Repeated whenever nothing was heard, since a hint can be
      // lost.
      if (!heard) hints.publish([`joined:${buffer.callId}`]);
    }
    return { state: 'open', firstByteAt } as const;
  } finally {
    watch.close();
  }
}
