'use client';

import { useQuery } from '@tanstack/react-query';
import { trpc } from '../data/trpc';
import { Facts } from '../ui/page';
import { elapsed } from './figures';
import { StepLink } from './parts';
import { useTrace } from './trace';

const decisions = {
  fresh: 'Fresh: sent to the upstream',
  replayed: 'Replayed: a retry, given the stored answer at no cost',
  coalesced: 'Coalesced: a retry, which joined the call in flight at no cost',
  ambiguous: 'Ambiguous: perhaps a retry, but of no one call for certain, so sent again',
};

/** What the gateway did with a model call. */
export function GatewayFacts({ eventId }: { eventId: string }) {
  const { byId } = useTrace();
  const { data: event } = useQuery(trpc.steps.event.queryOptions({ id: eventId }));
  if (event?.kind !== 'model.called') return null;
  const { decision, originalSpanId, upstream, path, status, stream, firstByteMs } = event.data;
  const original = byId.get(originalSpanId);
  return (
    <div className="-mt-2.5">
      <Facts
        facts={{
          Decision: decisions[decision],
          'Retry of': original && <StepLink step={original} />,
          Upstream: `${upstream} ${path}`,
          Answer:
            [status, stream && 'streamed', firstByteMs !== null && `first byte after ${elapsed(firstByteMs)}`]
              .filter(Boolean)
              .join(', ') || 'None',
        }}
      />
    </div>
  );
}
