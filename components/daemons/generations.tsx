'use client';

import { useInfiniteQuery } from '@tanstack/react-query';
import clsx from 'clsx';
import { paths } from '../data/paths';
import { trpc } from '../data/trpc';
import { State } from '../states/state';
import { Age } from '../ui/age';
import { Link } from '../ui/link';
import { Paged, paging } from '../ui/paged';
import { type Column, Table } from '../ui/table';
import { endOf, type Generation, generationLook } from './generation-end';

const columns = (currentId: string): Column<Generation>[] => [
  {
    header: 'No.',
    width: 'w-16 md:w-20',
    cell: ({ id, generation }) => (
      <Link
        href={paths.daemon(id)}
        aria-current={id === currentId || undefined}
        className={clsx('tabular-nums', id === currentId ? 'font-semibold' : 'text-muted')}
      >
        #{generation}
      </Link>
    ),
  },
  {
    header: 'How it ended',
    cell(daemon) {
      const why = endOf(daemon)?.why;
      return (
        <div title={why} className="flex gap-x-2 max-sm:flex-col">
          <State look={generationLook(daemon)} className="shrink-0" />
          <span className="truncate text-faint">{why}</span>
        </div>
      );
    },
  },
  {
    header: 'Lived',
    width: 'w-20',
    align: 'right',
    cell: (daemon) => (
      <Age time={daemon.createdAt} until={endOf(daemon)?.at ?? daemon.asOf} className="text-muted" />
    ),
  },
  {
    header: 'Started',
    width: 'w-32',
    align: 'right',
    from: 'sm',
    cell: ({ createdAt, asOf }) => <Age time={createdAt} until={asOf} as="ago" className="text-muted" />,
  },
];

export function Generations({ id }: { id: string }) {
  const query = useInfiniteQuery(trpc.daemons.generations.infiniteQueryOptions({ id, limit: 20 }, paging));
  return (
    <Paged query={query} empty={null}>
      {(rows) => (
        <Table label="Generations" rows={rows} columns={columns(id)} href={(row) => paths.daemon(row.id)} />
      )}
    </Paged>
  );
}
