'use client';

import { useQuery } from '@tanstack/react-query';
import { trpc } from '../data/trpc';
import { Filter } from '../ui/field';

export const useSources = () => useQuery(trpc.sources.list.queryOptions()).data?.items ?? [];

/** Shows only once there is a source to choose. */
export function SourceFilter(props: { value: string | null; onChange: (sourceId: string | null) => void }) {
  const options = useSources().map(({ id, name }) => ({ value: id, label: name }));
  return (
    (options.length > 0 || props.value !== null) && <Filter label="Source" options={options} {...props} />
  );
}
