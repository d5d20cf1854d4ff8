'use client';

import { RowActions } from '../actions/action-buttons';
import { taskTarget } from '../actions/targets';
import { paths } from '../data/paths';
import type { Outputs } from '../data/trpc';
import { taskLook } from '../states/looks';
import { StateIcon } from '../states/state';
import { Age } from '../ui/age';
import { plainText } from '../ui/escapes';
import { Link } from '../ui/link';
import { type Column, Table } from '../ui/table';

export type Daemon = Outputs['daemons']['get'];
type Holding = Daemon['holdings']['items'][number];

const columns = (daemon: Daemon): Column<Holding>[] => [
  {
    header: 'Task',
    cell: ({ task, number, generation, progressNote }) => (
      <div className="flex gap-2.5">
        <StateIcon look={taskLook(task)} className="mt-0.75" />
        <div className="min-w-0">
          <Link
            href={paths.task(task.id)}
            title={task.title}
            className="block truncate font-medium -outline-offset-2"
          >
            {task.title}
          </Link>
          <div className="truncate text-faint">
            <span className="text-muted">
              Attempt {number}
              {generation !== daemon.generation && `, on #${generation}`}
            </span>
            {progressNote && ` · ${plainText(progressNote)}`}
          </div>
        </div>
      </div>
    ),
  },
  {
    header: 'Last progress',
    width: 'w-28',
    align: 'right',
    from: 'sm',
    cell: ({ progressAt }) => (
      <span className="text-muted">
        {progressAt ? <Age time={progressAt} until={daemon.asOf} as="ago" /> : 'None yet'}
      </span>
    ),
  },
  {
    header: 'For',
    width: 'w-20',
    align: 'right',
    cell: ({ startedAt }) => <Age time={startedAt} until={daemon.asOf} className="text-muted" />,
  },
  {
    header: 'Actions',
    quiet: true,
    width: 'w-36',
    from: 'md',
    cell: ({ task }) => <RowActions target={taskTarget(task)} lead={['poke']} />,
  },
];

export const Holdings = ({ daemon }: { daemon: Daemon }) => (
  <Table
    label="Holds"
    rows={daemon.holdings.items}
    columns={columns(daemon)}
    href={({ task }) => paths.task(task.id)}
    keys={false}
  />
);
