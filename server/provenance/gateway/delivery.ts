import type { Context } from '../../platform/context';
import { type Head, isStream, type ClientResponse } from './client-response';
import { readAnswer } from './read-answer';
import type { ModelRequest } from './read-request';

/**
 * Watches one client receive the answer of the call `callId`. If it hangs up before it has all of it, the call is
 * marked as abandoned, which lets one retry without a key take the answer. `finish` ends the watch.
 */
export function watchDelivery(
  ctx: Context,
  { endpoint }: ModelRequest,
  callId: string,
  client: ClientResponse,
) {
  const { hungUp } = client;
  const sent: Uint8Array[] = [];
  let head: Head | undefined;
  let marking: Promise<unknown> | undefined;

  // A plain answer is sent in one go. A stream's client may leave at the last event, before the connection ends.
  const delivered = () =>
    head !== undefined && !(isStream(head) && readAnswer(endpoint, head, Buffer.concat(sent)).brokenOff);

  function onHangUp(): void {
    if (delivered()) return;
    // If this write is lost, the retry goes to the upstream again, which is safe.
    marking = ctx.db.$executeRaw`UPDATE model_call SET abandoned = true WHERE id = ${callId}`.catch(
      (error: unknown) => ctx.log.warn({ err: error }, 'A call could not be marked as abandoned'),
    );
  }
  if (hungUp.aborted) onHangUp();
  else hungUp.addEventListener('abort', onHangUp);

  const watched: ClientResponse = {
    ...client,
    begin: (given) => client.begin((head = given)),
    write(bytes, stopWaiting) {
      sent.push(bytes);
      return client.write(bytes, stopWaiting);
    },
  };
  async function finish(): Promise<void> {
    hungUp.removeEventListener('abort', onHangUp);
    await marking;
  }
  return { client: watched, finish };
}
