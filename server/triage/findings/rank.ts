import type { Diagnosed } from './diagnose';
import type { OpenTask } from './snapshot';

export interface Ranked extends Diagnosed {
  heldUpCount: number;
}

let walks = 0;

/** How many other tasks wait behind these, however far back. */
export function countBehind(tasks: OpenTask[]): number {
  const walk = ++walks;
  const reached = [...tasks];
  for (const task of tasks) task.lastWalk = walk;
  // An array's iterator also visits what is pushed on the way.
  for (const { behind } of reached) {
    for (const next of behind) {
      if (next.lastWalk === walk) continue;
      next.lastWalk = walk;
      reached.push(next);
    }
  }
  return reached.length - tasks.length;
}

export const stoppedBy = ({ tasks, heldUpCount }: Ranked) => tasks.length + heldUpCount;

const ageMs = ({ snapshot, since }: Diagnosed) => snapshot.ageMs(since);

/** Orders root causes by how many tasks they stop, and then by age. */
export const rank = (roots: Diagnosed[]): Ranked[] =>
  roots
    .map((root) => ({ ...root, heldUpCount: countBehind(root.tasks) }))
    .sort((a, b) => stoppedBy(b) - stoppedBy(a) || ageMs(b) - ageMs(a) || (a.key < b.key ? -1 : 1));
