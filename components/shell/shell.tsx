'use client';

import { QueryClientProvider, useQuery } from '@tanstack/react-query';
import { NuqsAdapter } from 'nuqs/adapters/next/app';
import type { ReactNode } from 'react';
import { ActionProvider } from '../actions/action-provider';
import { MeContext } from '../data/me';
import { client, queryClient, trpc } from '../data/trpc';
import { setServerTime } from '../ui/clock';
import { Failure } from '../ui/loaded';
import { Toasts } from '../ui/toasts';
import { Frame } from './frame';

export function Shell({ children }: { children: ReactNode }) {
  return (
    <QueryClientProvider client={queryClient}>
      <SignedIn>{children}</SignedIn>
    </QueryClientProvider>
  );
}

async function fetchMe() {
  const { now, ...me } = await client.me.query();
  setServerTime(now);
  return me;
}

/** Screens render only once the role and the server's time are known, and therefore only in the browser. */
function SignedIn({ children }: { children: ReactNode }) {
  const { data: me, error, refetch } = useQuery({ queryKey: trpc.me.pathKey(), queryFn: fetchMe });
  if (!me) {
    return (
      <main className="pt-24">
        <title>Signalbox</title>
        {error && <Failure error={error} retry={refetch} />}
      </main>
    );
  }
  return (
    <MeContext value={me}>
      <NuqsAdapter>
        <ActionProvider>
          <Frame>{children}</Frame>
        </ActionProvider>
        <Toasts />
      </NuqsAdapter>
    </MeContext>
  );
}
