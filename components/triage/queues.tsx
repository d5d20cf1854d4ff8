'use client';

import clsx from 'clsx';
import { Database } from 'lucide-react';
import type { Queue } from '@/server/model/queue';
import type { Source } from '@/server/model/source';
import { ActionButton } from '../actions/action-buttons';
import { queueTarget } from '../actions/targets';
import { useActionCommands } from '../actions/use-action-commands';
import { paths } from '../data/paths';
import { looks } from '../states/looks';
import { StateBadge } from '../states/state';
import { Age } from '../ui/age';
import { Badge } from '../ui/badge';
import { Link } from '../ui/link';
import { Sparkbars, Sparkline } from '../ui/sparkline';
import { type Column, Table } from '../ui/table';

type Row = Queue & { id: string; source: Source | undefined };

const tasksOf = ({ name, sourceId }: Queue, state: string) =>
  paths.tasks({ state, queue: name, source: sourceId });
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const none = <span className="text-faint">–</span>;

const depthColumn = (state: keyof Queue['counts'], from?: Column<Row>['from']): Column<Row> => ({
  header: looks.task[state].label,
  width: 'w-15 sm:w-17',
  align: 'right',
  from,
  cell: (queue) =>
    queue.counts[state] > 0 ? (
      <Link
        href={tasksOf(queue, state)}
        aria-label={`${queue.counts[state]} ${state} in ${queue.name}`}
        className={clsx('block py-1 hover:underline', state === 'blocked' && 'font-semibold')}
      >
        {queue.counts[state].toLocaleString('en')}
      </Link>
    ) : (
      none
    ),
});

function Depth({ history }: Queue) {
  const values = history.map((step) => step.depth);
  return (
    <Sparkline
      values={values}
      label={`From ${values[0] ?? 0} to ${values.at(-1) ?? 0} tasks, at most ${Math.max(0, ...values)}`}
    />
  );
}

function Throughput({ history }: Queue) {
  const done = history.map((step) => step.done);
  const failed = history.map((step) => step.failed);
  return (
    <div className="flex items-end gap-2">
      <Sparkbars
        className="h-5 min-w-0 flex-1"
        label={`${sum(done)} done, ${sum(failed)} failed`}
        series={[
          { tone: 'ok', values: done },
          { tone: 'warn', values: failed },
        ]}
      />
      <span aria-hidden className="w-15 truncate text-xs text-faint tabular-nums">
        {sum(done)} / <span className={clsx(sum(failed) > 0 && 'text-warn')}>{sum(failed)}</span>
      </span>
    </div>
  );
}

function Switch({ name, pause, sourceId }: Queue) {
  const commands = useActionCommands('queue', [queueTarget(name, pause !== null)]);
  const command = commands.find(({ type }) => type === (pause ? 'resume' : 'pause'));
  return command && !sourceId && <ActionButton command={command} variant={pause ? 'secondary' : 'ghost'} />;
}

const columns: Column<Row>[] = [
  {
    header: 'Queue',
    cell: (queue) => (
      <div className="flex flex-wrap items-center gap-x-2">
        <Link href={tasksOf(queue, 'all')} className="truncate font-medium hover:underline">
          {queue.name || 'Unassigned'}
        </Link>
        {queue.pause && (
          <span title={queue.pause.reason} className="flex">
            <StateBadge look={queue.pause.cause === 'breaker' ? looks.queue.tripped : looks.queue.paused} />
          </span>
        )}
        {queue.source && <Badge icon={Database}>{queue.source.name}</Badge>}
      </div>
    ),
  },
  depthColumn('ready'),
  depthColumn('running', 'sm'),
  depthColumn('waiting', 'xl'),
  depthColumn('blocked'),
  {
    header: 'Oldest wait',
    width: 'w-23',
    align: 'right',
    from: 'sm',
    cell: ({ waitingSince, source }) =>
      waitingSince ? <Age time={waitingSince} until={source?.asOf} /> : none,
  },
  {
    header: 'Daemons',
    width: 'w-23 pr-6',
    from: 'lg',
    cell: ({ activeDaemons, counts, source }) =>
      activeDaemons > 0 ? (
        `${activeDaemons} active`
      ) : counts.ready > 0 && !source ? (
        <span className="text-warn">None</span>
      ) : (
        none
      ),
  },
  { header: 'Depth', width: 'w-26', from: 'xl', cell: (queue) => <Depth {...queue} /> },
  { header: 'Done / failed', width: 'w-44', from: 'lg', cell: (queue) => <Throughput {...queue} /> },
  {
    header: 'Pause or resume',
    quiet: true,
    width: 'w-29 md:w-31',
    align: 'right',
    cell: (queue) => <Switch {...queue} />,
  },
];

export function Queues({ queues, sources }: { queues: Queue[]; sources: Source[] }) {
  const rows = queues.map((queue) => ({
    ...queue,
    id: `${queue.sourceId}/${queue.name}`,
    source: sources.find(({ id }) => id === queue.sourceId),
  }));
  return <Table label="Queues" rows={rows} columns={columns} keys={false} />;
}
