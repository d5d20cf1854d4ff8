'use client';

import { CloudAlert, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './button';
import { Notice } from './notice';

function Skeleton({ rows = 5 }: { rows?: number }) {
  return (
    <div role="status" aria-label="Loading" className="space-y-5 px-gutter py-5 motion-safe:animate-pulse">
      {Array.from({ length: rows }, (_, index) => (
        <div
          key={index}
          className="h-3.5 rounded bg-hover"
          style={{ width: `${70 - ((index * 17) % 40)}%` }}
        />
      ))}
    </div>
  );
}

export interface QueryError {
  message: string;
  data?: { code?: string } | null | undefined;
}

export function Failure({ error, retry }: { error: QueryError; retry: () => unknown }) {
  if (error.data?.code === 'NOT_FOUND') return <Notice icon={SearchX} title={error.message} />;
  return (
    <div role="alert">
      <Notice
        icon={CloudAlert}
        tone="warn"
        title="This could not be loaded"
        action={<Button onClick={() => void retry()}>Try again</Button>}
      >
        {error.message}
      </Notice>
    </div>
  );
}

export interface Query<Data> {
  data: Data | undefined;
  error: QueryError | null;
  refetch: () => unknown;
}

/** Shows a query's data. Once it has any, a failed reload leaves that in place. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: Query<Data>;
  children: (data: Data) => ReactNode;
}) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <Failure error={query.error} retry={query.refetch} /> : <Skeleton />;
}
