'use client';

import { useQuery } from '@tanstack/react-query';
import type { Log } from '@/server/model/attempt';
import { limits } from '@/server/model/limits';
import { client, queryClient, trpc } from '../data/trpc';
import { Loaded } from '../ui/loaded';
import { Terminal } from '../ui/terminal';

const keptLength = 3 * limits.logEndBytes;

/** An attempt's log, live. Each reload asks only for what was written since the last. */
export function AttemptLog({ id, number }: { id: string; number: number }) {
  const queryKey = trpc.tasks.log.queryKey({ id });
  const log = useQuery({
    queryKey,
    async queryFn(): Promise<Log> {
      const known = queryClient.getQueryData(queryKey);
      const more = await client.tasks.log.query({ id, after: known?.totalBytes });
      return { ...more, text: `${known?.text ?? ''}${more.text}`.slice(-keptLength) };
    },
  });
  return (
    <Loaded query={log}>
      {({ text }) => text && <Terminal text={text} label={`Log of attempt ${number}`} />}
    </Loaded>
  );
}
