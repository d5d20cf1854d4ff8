'use client';

import { keepPreviousData } from '@tanstack/react-query';
import { SearchX } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import type { Page } from '@/server/model/fields';
import { Button } from './button';
import { Loaded, type Query } from './loaded';
import { Notice } from './notice';

/** For `infiniteQueryOptions(input, paging)`. The old rows stay while a new search is answered. */
export const paging = {
  getNextPageParam: (page: { nextCursor: string | null }) => page.nextCursor,
  placeholderData: keepPreviousData,
};

interface PagedQuery<Item> extends Query<{ pages: Page<Item>[] }> {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  fetchNextPage: () => unknown;
}

export function useItems<Item>({ data }: PagedQuery<Item>): Item[] {
  return useMemo(() => data?.pages.flatMap((page) => page.items) ?? [], [data]);
}

export const NoMatch = ({ clearFilters }: { clearFilters: () => unknown }) => (
  <Notice
    icon={SearchX}
    title="Nothing matches"
    action={<Button onClick={() => void clearFilters()}>Clear filters</Button>}
  />
);

interface Props<Item> {
  query: PagedQuery<Item>;
  /** Shown when there is nothing yet. */
  empty: ReactNode;
  /** Given while a search or a filter is on, which makes an empty list "no match". */
  clearFilters?: (() => unknown) | undefined;
  /** Shows the list even when it is empty, as while it holds a selection. */
  keep?: boolean;
  children: (items: Item[]) => ReactNode;
}

/** A list from the server, with a screen each for loading, nothing yet, no match and error. */
export function Paged<Item>({ query, empty, clearFilters, keep, children }: Props<Item>) {
  const items = useItems(query);
  const none = clearFilters ? <NoMatch clearFilters={clearFilters} /> : empty;

  return (
    <Loaded query={query}>
      {() => (
        <>
          {items.length > 0 || keep ? children(items) : none}
          {query.hasNextPage && (
            <div className="flex justify-center py-3">
              <Button busy={query.isFetchingNextPage} onClick={() => void query.fetchNextPage()}>
                Show more
              </Button>
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}
