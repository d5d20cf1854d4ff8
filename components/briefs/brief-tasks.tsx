'use client';

import { useInfiniteQuery } from '@tanstack/react-query';
import { ListChecks } from 'lucide-react';
import type { TaskState } from '@/server/model/task';
import { BulkActions } from '../actions/action-buttons';
import { taskTarget } from '../actions/targets';
import { trpc } from '../data/trpc';
import { TaskTable } from '../tasks/task-table';
import { Notice } from '../ui/notice';
import { Paged, paging, useItems } from '../ui/paged';
import { useSelection } from '../ui/use-selection';

export const NoTasks = () => (
  <Notice icon={ListChecks} title="No tasks yet">
    Nothing works on a brief until it has a task.
  </Notice>
);

export function BriefTasks({
  briefId,
  state,
  showAll,
}: {
  briefId: string;
  state: TaskState | undefined;
  showAll: () => void;
}) {
  const filter = { briefId, state };
  const rows = useInfiniteQuery(trpc.tasks.rows.infiniteQueryOptions(filter, paging));
  const selection = useSelection(useItems(rows), filter);
  return (
    <>
      <Paged
        query={rows}
        keep={selection.rows.length > 0}
        clearFilters={state && showAll}
        empty={<NoTasks />}
      >
        {(tasks) => <TaskTable label="Tasks" tasks={tasks} selection={selection} />}
      </Paged>
      <BulkActions
        kind="task"
        selection={selection}
        toTarget={taskTarget}
        filter={rows.hasNextPage ? filter : undefined}
      />
    </>
  );
}
