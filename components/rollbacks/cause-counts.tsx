'use client';

import { useState } from 'react';
import { plural } from '@/server/model/text';
import type { Outputs } from '../data/trpc';
import { Section } from '../ui/page';
import { type Column, Table } from '../ui/table';
import { causeLabel } from './causes';

type Counts = Outputs['rollbacks']['counts'];
type Group = Counts['groups'][number];

const firstGroups = 5;

export function CauseCounts({
  counts: { groups, total, latestOnly },
  onChoose,
}: {
  counts: Counts;
  onChoose: (group: Group) => void;
}) {
  const [all, setAll] = useState(false);
  const most = groups[0]?.count ?? 1;
  const columns: Column<Group>[] = [
    {
      header: 'Cause',
      width: 'sm:w-44',
      cell: (group) => (
        <button type="button" className="font-medium" onClick={() => onChoose(group)}>
          {causeLabel(group)}
        </button>
      ),
    },
    {
      header: 'Tool',
      width: 'sm:w-56',
      cell: ({ tool }) =>
        tool ? <span className="font-mono text-xs">{tool}</span> : <span className="text-faint">–</span>,
    },
    { header: 'Turns', width: 'w-18', align: 'right', cell: ({ count }) => count.toLocaleString('en') },
    {
      header: 'Share',
      quiet: true,
      from: 'lg',
      cell: ({ count, falseDuplicates }) => (
        <div className="flex items-center gap-2">
          <div
            className="h-1.5 min-w-1 rounded-full bg-faint/50"
            style={{ width: `${(60 * count) / most}%` }}
          />
          {falseDuplicates > 0 && (
            <span className="text-xs text-warn">{falseDuplicates.toLocaleString('en')} in spirals</span>
          )}
        </div>
      ),
    },
    {
      header: 'Next turn recovered',
      width: 'w-40',
      align: 'right',
      from: 'sm',
      cell: ({ count, recovered }) => (
        <span className="text-muted">
          {recovered.toLocaleString('en')} of {count.toLocaleString('en')}
        </span>
      ),
    },
  ];
  const rows = groups.map((group) => ({ ...group, id: `${group.cause} ${group.tool}` }));

  return (
    <Section
      flush
      title="Causes by tool"
      summary={`${latestOnly ? 'The latest ' : ''}${plural(total, 'discarded turn')}`}
      actions={
        groups.length > firstGroups && (
          <button type="button" className="text-xs text-muted link" onClick={() => setAll(!all)}>
            {all ? 'Show the commonest' : `Show all ${groups.length}`}
          </button>
        )
      }
    >
      <Table
        label="Causes by tool"
        rows={all ? rows : rows.slice(0, firstGroups)}
        columns={columns}
        onOpen={onChoose}
        keys={false}
      />
    </Section>
  );
}
