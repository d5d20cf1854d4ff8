'use client';

import { useInfiniteQuery } from '@tanstack/react-query';
import { Activity, TriangleAlert } from 'lucide-react';
import type { SpanTrace } from '@/server/model/span';
import { plural } from '@/server/model/text';
import { paths } from '../data/paths';
import { trpc } from '../data/trpc';
import { Age } from '../ui/age';
import { Badge } from '../ui/badge';
import { CopyLine } from '../ui/copy';
import { Link } from '../ui/link';
import { Notice } from '../ui/notice';
import { Paged, paging } from '../ui/paged';
import { type Column, Table } from '../ui/table';
import { elapsed, shortCount } from './figures';

const columns: Column<SpanTrace>[] = [
  {
    header: 'Trace',
    cell: ({ id, name, errorCount }) => (
      <div className="flex items-center gap-2">
        <Link href={paths.trace(id)} className="truncate font-medium">
          {name || id}
        </Link>
        {errorCount > 0 && (
          <Badge tone="warn" icon={TriangleAlert}>
            {plural(errorCount, 'error')}
          </Badge>
        )}
      </div>
    ),
  },
  {
    header: 'Service',
    width: 'w-56',
    from: 'lg',
    cell: ({ service }) => <span className="text-muted">{service}</span>,
  },
  {
    header: 'Spans',
    width: 'w-20',
    align: 'right',
    from: 'sm',
    cell: ({ spanCount }) => shortCount(spanCount),
  },
  {
    header: 'Tokens',
    width: 'w-20',
    align: 'right',
    from: 'md',
    cell: ({ inputTokens, outputTokens }) =>
      inputTokens + outputTokens > 0 ? (
        shortCount(inputTokens + outputTokens)
      ) : (
        <span className="text-faint">–</span>
      ),
  },
  {
    header: 'Time',
    width: 'w-24',
    align: 'right',
    from: 'md',
    cell: ({ durationMs }) => elapsed(durationMs),
  },
  {
    header: 'Received',
    width: 'w-30',
    align: 'right',
    cell: ({ receivedAt }) => <Age time={receivedAt} as="ago" className="text-muted" />,
  },
];

export function SpanTraceList({
  q,
  clearFilters,
}: {
  q: string | undefined;
  clearFilters: (() => unknown) | undefined;
}) {
  const query = useInfiniteQuery(trpc.traces.ofSpans.infiniteQueryOptions({ q }, paging));
  const empty = (
    <Notice icon={Activity} title="No spans outside attempts">
      <p>
        Spans that an attempt sends are in its task’s trace, and all others appear here. Point an exporter at
        this server with a token, or import a file.
      </p>
      <CopyLine text={`OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=${location.origin}/v1/traces`} />
      <CopyLine text="signalbox import spans.json" />
    </Notice>
  );
  return (
    <Paged query={query} empty={empty} clearFilters={clearFilters}>
      {(rows) => (
        <Table
          label="OpenTelemetry traces"
          rows={rows}
          columns={columns}
          href={({ id }) => paths.trace(id)}
        />
      )}
    </Paged>
  );
}
