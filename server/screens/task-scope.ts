import type * as z from 'zod';
import { taskFilter } from '../engine/readers/task-filter';
import { inTeamQueues } from '../engine/readers/team-queues';
import { ActionFilter } from '../model/action';
import { TaskFilter } from '../model/task';
import type { Services } from '../platform/context';
import { allOf } from '../platform/database';
import { Prisma } from '../platform/generated/client';
import { idsOf } from '../platform/group';
import { currentDiagnosis } from '../triage/findings/current-diagnosis';

/** The console's filter, which can also name a finding. */
export const TaskScope = TaskFilter.extend({ findingKey: ActionFilter.shape.findingKey });

/** A condition on `task t`. A finding that has cleared has no tasks. */
export async function taskScope(services: Services, { findingKey, ...filter }: z.output<typeof TaskScope>) {
  if (!findingKey) return allOf(taskFilter(filter), await inTeamQueues(services, filter));
  const root = (await currentDiagnosis(services)).roots.find(({ key }) => key === findingKey);
  return allOf(taskFilter(filter), Prisma.sql`t.id = ANY(${idsOf(root?.tasks ?? [])}::text[])`);
}
