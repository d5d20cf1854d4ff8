import { unfinishedStates } from '../model/task';
import type { Services } from '../platform/context';
import { currentDiagnosis } from '../triage/findings/current-diagnosis';

/** The root causes that reach a brief, the tasks that they stop, and those that wait behind these. */
export async function briefTrouble(services: Services, briefId: string) {
  const [diagnosis, own] = await Promise.all([
    currentDiagnosis(services),
    services.db.task.findMany({
      where: { briefId, OR: [{ state: { in: [...unfinishedStates] } }, { questioned: true }] },
      select: { id: true },
    }),
  ]);

  // A set's iterator also visits what is added on the way, so no depth can overflow the stack.
  const needed = new Set(
    diagnosis.snapshots.flatMap(({ taskById }) => own.flatMap(({ id }) => taskById.get(id) ?? [])),
  );
  for (const task of needed) if (task.state !== 'running') for (const ahead of task.ahead) needed.add(ahead);

  const roots = diagnosis.roots.filter(({ tasks }) => tasks.some((task) => needed.has(task)));
  const stuck = new Set(roots.flatMap(({ tasks }) => tasks));
  const reached = new Set(stuck);
  for (const task of reached) for (const behind of task.behind) reached.add(behind);

  const troubleOf = new Map(
    [...reached].map((task) => [task.id, stuck.has(task) ? 'stuck' : 'held_up'] as const),
  );
  return { roots, troubleOf, stoppedCount: own.filter(({ id }) => troubleOf.has(id)).length };
}
