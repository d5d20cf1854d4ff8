import { QueryClient } from '@tanstack/react-query';
import {
  createTRPCClient,
  httpBatchStreamLink,
  httpSubscriptionLink,
  isTRPCClientError,
  splitLink,
} from '@trpc/client';
import type { inferRouterOutputs } from '@trpc/server';
import { createTRPCOptionsProxy } from '@trpc/tanstack-react-query';
import type { Router } from '@/server/api/trpc/router';
import { apiFetch } from './api-fetch';
import { onceLink } from './once-link';

export type Outputs = inferRouterOutputs<Router>;

const url = '/api/trpc';

export const client = createTRPCClient<Router>({
  links: [
    splitLink({
      condition: (operation) => operation.type === 'subscription',
      true: httpSubscriptionLink({ url }),
      false: splitLink({
        condition: (operation) => operation.type === 'mutation',
        true: onceLink(url),
        // Streamed, so that a slow answer does not hold up the others in its batch.
        false: httpBatchStreamLink({ url, methodOverride: 'POST', maxItems: 20, fetch: apiFetch }),
      }),
    }),
  ],
});

/** The server said no, and would say so again. */
const isRefusal = (error: unknown) =>
  isTRPCClientError<Router>(error) && (error.data?.httpStatus ?? 500) < 500;

export const queryClient = new QueryClient({
  defaultOptions: {
    // A server on this machine is reachable whatever the browser thinks of the network.
    queries: {
      networkMode: 'always',
      refetchOnWindowFocus: false,
      retry: (failures, error) => failures < 1 && !isRefusal(error),
    },
    mutations: { networkMode: 'always' },
  },
});

/** `useQuery(trpc.tasks.get.queryOptions({ id }))`. Every such query stays live: see `live.ts`. */
export const trpc = createTRPCOptionsProxy<Router>({ client, queryClient });
