import { useQuery } from '@tanstack/react-query';
import { client, type Outputs, queryClient, trpc } from '../data/trpc';

type Transcript = Outputs['transcript']['get'];
export type Entry = Transcript['rows'][number];

/** An attempt's transcript, live and in order. Each reload asks only for what has changed since the last. */
export function useTranscript(id: string) {
  const queryKey = trpc.transcript.get.queryKey({ id });
  return useQuery({
    queryKey,
    // Rows that have not changed are the same objects already, and comparing thousands deeply would cost each reload.
    structuralSharing: false,
    async queryFn(): Promise<Transcript> {
      let known = queryClient.getQueryData(queryKey);
      do {
        const page = await client.transcript.get.query({ id, after: known?.revision });
        known = { ...page, rows: merged(known?.rows ?? [], page.rows) };
      } while (known.more);
      return known;
    },
  });
}

function merged(rows: Entry[], changed: Entry[]): Entry[] {
  if (changed.length === 0) return rows;
  const byId = new Map([...rows, ...changed].map((row) => [row.id, row]));
  return [...byId.values()].sort((a, b) => a.startMs - b.startMs || a.revision - b.revision);
}
