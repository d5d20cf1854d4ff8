import type { FindingCause } from '../../model/finding';
import type { Judgement, OpenMirroredTask } from '../../sources/adapter';
import { advisorOf } from '../../sources/lookup';
import { isOverdue } from './eligibility';
import type { Root } from './rule';
import type { OpenTask, Snapshot } from './snapshot';

const noJudgement: Judgement = { troubles: [], fine: new Map(), unstarted: [] };
const judgements = new WeakMap<Snapshot, Judgement>();

/** What a mirrored system's own rules say of its tasks. It is worked out once for each snapshot. */
export function judgementOf(snapshot: Snapshot): Judgement {
  const { source, tasks, now, thresholds } = snapshot;
  const judge = source && !source.fault ? advisorOf(source.kind)?.judge : undefined;
  if (!source || !judge) return noJudgement;
  let judgement = judgements.get(snapshot);
  if (!judgement) {
    const mirrored = tasks.map((task) => Object.assign(task, { leaseExpired: isOverdue(task, snapshot) }));
    // Each task's `ahead` and `behind` are among these same objects, so they have gained the field too.
    judgement = judge({ tasks: mirrored as unknown as OpenMirroredTask[], now, thresholds }, source);
    judgements.set(snapshot, judgement);
  }
  return judgement;
}

export const tasksWithIds = (ids: string[], { taskById }: Snapshot) =>
  ids.flatMap((id) => taskById.get(id) ?? []);

/** The tasks that are left to the general rules. */
export function unjudgedTasks(snapshot: Snapshot): OpenTask[] {
  const judgement = judgementOf(snapshot);
  if (judgement === noJudgement) return snapshot.tasks;
  const { troubles, fine, unstarted } = judgement;
  const judged = new Set([...troubles.flatMap(({ taskIds }) => taskIds), ...fine.keys(), ...unstarted]);
  return snapshot.tasks.filter(({ id }) => !judged.has(id));
}

export const judgedRoots = (snapshot: Snapshot, cause: FindingCause): Root[] =>
  judgementOf(snapshot)
    .troubles.filter((trouble) => trouble.cause === cause)
    .map(({ taskIds, ...trouble }) => ({ ...trouble, tasks: tasksWithIds(taskIds, snapshot), remedies: [] }));
