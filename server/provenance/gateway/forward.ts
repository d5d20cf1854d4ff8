import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '../../platform/context';
import { confirmCall } from './admit';
import { AnswerBuffer } from './answer-buffer';
import type { Call } from './call';
import { EventGate } from './event-gate';
import type { Failure } from './failure';
import { type Head, isStream, succeeded } from './client-response';
import { readAnswer } from './read-answer';
import { persist } from './save-call';
import { checkSize, failureOf, type Upstreams } from './upstream';

/** The request goes upstream first, so that this write does not delay it. */
const confirmAfterMs = 10;

/**
 * Sends a request to its upstream and passes the answer on. The response ends only once the call is recorded, so a
 * client that has the whole answer can rely on its trace and its replay.
 */
export async function forward(ctx: Context, call: Call, upstreams: Upstreams): Promise<void> {
  const { request, opening, client, stopped } = call;
  const buffer = new AnswerBuffer(ctx, opening.spanId);
  const confirming = setTimeout(() => {
    confirmCall(ctx.db, opening.attemptId, ctx.clock.now()).catch((error: unknown) =>
      ctx.log.debug({ err: error }, 'A call could not be confirmed'),
    );
  }, confirmAfterMs);
  const { head, bytes, lastEvent, failure, firstByteAt } = await receive(ctx, call, upstreams, buffer);
  clearTimeout(confirming);
  const [endedAt, hungUp] = [ctx.clock.now(), client.hungUp.aborted];

  function sendWhole(): void {
    client.begin(head);
    // Errors are masked, because providers quote the API key that they refuse.
    const shown = succeeded(head) ? bytes : Buffer.from(ctx.masker.mask(bytes.toString('latin1')), 'latin1');
    void client.write(shown, stopped);
  }
  // An SDK retries as soon as it sees an error's status, and that retry has to find the failure recorded.
  const isRefusal = !isStream(head) && !succeeded(head);
  if (!isStream(head) && !isRefusal) sendWhole();
  // Lets the client's bytes go out before the answer is parsed and recorded.
  await setImmediate();

  const reading = readAnswer(request.endpoint, head, bytes);
  const error = reading.brokenOff
    ? `The stream broke off. ${failure?.message ?? 'The upstream ended it before its last event.'}`
    : reading.error;
  const upstreamHead = head === buffer.head ? head : undefined;
  const free = upstreamHead ? !succeeded(upstreamHead) : failure?.free;
  const callResult = {
    free,
    error,
    endedAt,
    status: head.status,
    firstByteAt,
    request,
    reading,
    hungUp,
    upstreamHead,
  };
  function release(): void {
    if (isRefusal) sendWhole();
    if (lastEvent?.length) void client.write(lastEvent, stopped);
    if (reading.brokenOff) client.cut();
    else client.end();
  }
  await persist(ctx, call, callResult, buffer, release);
}

/** How long an upstream may keep its connection open after a stream's last event. */
const lingerMs = 250;

/** A stream is passed on as it comes, up to its last event. Any other answer that fails becomes an error of our own. */
async function receive(ctx: Context, call: Call, upstreams: Upstreams, buffer: AnswerBuffer) {
  const { request, client, stopped } = call;
  const [over, stopWaiting] = [new AbortController(), new AbortController()];
  stopped.addEventListener('abort', () => stopWaiting.abort());
  // Once a retry joins, stop waiting for the first client, which may have stopped reading without hanging up.
  const sharing = shareOnceJoined(ctx, buffer, over.signal, () => stopWaiting.abort());
  const [gate, received] = [new EventGate(request), [] as Buffer[]];
  let [bytes, streamed] = [0, false];
  let firstByteAt: Date | undefined;
  let failure: Failure | undefined;
  let lingering: NodeJS.Timeout | undefined;
  try {
    const { head, body } = await upstreams.ask(request, stopped);
    // A plain answer is held until it is whole, so that one that breaks off can still be an error worth retrying.
    streamed = isStream((buffer.head = head));
    if (streamed) client.begin(head);
    for await (const piece of body as AsyncIterable<Buffer>) {
      firstByteAt ??= ctx.clock.now();
      checkSize((bytes += piece.length));
      received.push(piece);
      const passed = streamed ? gate.take(piece) : piece;
      buffer.add(passed);
      if (streamed && passed.length > 0) await client.write(passed, stopWaiting.signal);
      if (gate.closed) lingering ??= setTimeout(() => body.destroy(), lingerMs);
    }
  } catch (error) {
    failure = failureOf(ctx, request, stopped.reason ?? error);
  }
  clearTimeout(lingering);
  over.abort();
  await sharing;
  if (failure && !streamed) return { head: failure.head, bytes: failure.body, failure };

  const lastEvent = gate.rest();
  buffer.add(lastEvent);
  return { head: buffer.head as Head, bytes: Buffer.concat(received), lastEvent, failure, firstByteAt };
}

const shareIntervalMs = 50;
const longestWaitMs = 2 ** 31 - 1;

/**
 * Saves a stream piece by piece, but only once a retry has joined it. Most have no retry, and are saved once at their
 * end.
 */
async function shareOnceJoined(ctx: Context, buffer: AnswerBuffer, over: AbortSignal, onJoined: () => void) {
  const watch = ctx.hints.watch([`joined:${buffer.callId}`]);
  await watch.wait(longestWaitMs, over);
  watch.close();
  onJoined();
  while (!over.aborted) {
    try {
      if (buffer.head && isStream(buffer.head) && (await buffer.share()))
        ctx.hints.publish([`call:${buffer.callId}`]);
    } catch (error) {
      ctx.log.debug({ err: error }, 'A stream could not be shared');
    }
    await sleep(shareIntervalMs, undefined, { signal: over }).catch(() => {});
  }
}
