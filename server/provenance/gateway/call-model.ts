import { Refusal } from '../../model/errors';
import type { Context, Principal } from '../../platform/context';
import { admit } from './admit';
import type { CallsInFlight } from './calls-in-flight';
import { watchDelivery } from './delivery';
import { follow } from './follow';
import type { Head, ClientResponse } from './client-response';
import type { Caller } from './opening';
import { type IncomingRequest, readRequest } from './read-request';
import { forward } from './forward';

/** The gateway needs an attempt's token, even from an admin, because every call must belong to a trace. */
export function callerOf({ attempt, actor }: Principal): Caller {
  if (attempt) return attempt;
  throw new Refusal('forbidden', `The API key must be the token of an attempt, and is that of ${actor}.`);
}

/** Answers one request of a model's SDK, from the upstream or from the call that it repeats. */
export async function callModel(
  ctx: Context,
  calls: CallsInFlight,
  incoming: IncomingRequest,
  client: ClientResponse,
) {
  const caller = callerOf(ctx.principal);
  const request = readRequest(ctx, incoming);

  // A retry whose original fails while it waits is decided anew, as if it had come a moment later.
  for (let answered = false; !answered;) {
    const opening = await admit(ctx, caller, request);
    const { spanId, originalSpanId, decision } = opening;
    const ours = { 'signalbox-decision': decision, 'signalbox-span': spanId };
    const begin = ({ status, headers }: Head) => client.begin({ status, headers: { ...headers, ...ours } });

    answered = await calls.run(opening, client.hungUp, async (stopped) => {
      const labelled = { ...client, begin };
      const delivery = request.keyed
        ? undefined
        : watchDelivery(ctx, request, originalSpanId ?? spanId, labelled);
      const call = { request, opening, client: delivery?.client ?? labelled, stopped };
      try {
        if (originalSpanId) return await follow(ctx, call, originalSpanId);
        await forward(ctx, call, calls.upstreams);
        return true;
      } finally {
        await delivery?.finish();
      }
    });
  }
}
