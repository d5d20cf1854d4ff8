import { useQuery } from '@tanstack/react-query';
import { trpc } from '../data/trpc';

/** The latest diff of a task, without its files, and whether the task has work that could be started over. */
export const useChanges = (taskId: string, enabled = true) =>
  useQuery({ ...trpc.tasks.changes.queryOptions({ id: taskId }), enabled }).data;

/** A result without the `changes` that a daemon added, for a page that shows those as a diff. */
export function withoutChanges(result: unknown): unknown {
  const { changes, ...rest } = (result ?? {}) as { changes?: { branch?: unknown }; output?: unknown };
  if (typeof changes?.branch !== 'string') return result;
  return rest.output === '' ? null : rest;
}
