import { useQuery } from '@tanstack/react-query';
import { type Outputs, trpc } from '../data/trpc';

export type Brief = Outputs['briefs']['get'];

/** One revision, or the newest. There is none before the first, which reads as null. */
export const useRevision = (id: string, number?: number) =>
  useQuery(
    trpc.briefs.revisions.queryOptions(
      { id, limit: 1, cursor: number === undefined ? undefined : String(number + 1) },
      { select: ({ items }) => items[0] ?? null },
    ),
  );
