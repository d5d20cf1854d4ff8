import { originOf } from '../../engine/readers/origin';
import type { Explanation, Link } from '../../model/finding';
import { quoted } from '../../model/words';
import { describeTask, isParked, describeSignal } from './describe-state';
import { isUnserved } from './eligibility';
import type { SignalRow } from './open-work';
import type { Ranked } from './rank';
import type { OpenTask, Snapshot } from './snapshot';

/** A long chain keeps this many links at each end. */
const endLinks = 10;

/**
 * Why one task is not moving. The nearest stuck task ahead of it matters most, then one that nobody can claim, and
 * then a parked one.
 */
export function explain(start: OpenTask, snapshot: Snapshot, roots: Ranked[]) {
  const rootOf = new Map<OpenTask | SignalRow | undefined, Ranked>();
  for (const root of roots) for (const task of root.tasks) rootOf.set(task, root);
  for (const root of roots) for (const signal of root.signals ?? []) rootOf.set(signal, root);

  // A map's iterator also visits what is added on the way, nearest first.
  const cameFrom = new Map<OpenTask, OpenTask | undefined>([[start, undefined]]);
  for (const task of cameFrom.keys()) {
    for (const ahead of waitedFor(task)) if (!cameFrom.has(ahead)) cameFrom.set(ahead, task);
  }
  const reached = [...cameFrom.keys()];
  const last =
    reached.find((task) => rootOf.has(task)) ??
    reached.find((task) => isUnserved(task, snapshot)) ??
    reached.find((task) => isParked(task, snapshot)) ??
    reached.find((task) => waitedFor(task).length === 0) ??
    start;
  const root = rootOf.get(last) ?? (last.state === 'waiting' ? rootOf.get(last.awaited) : undefined);

  const path: OpenTask[] = [];
  for (let task: OpenTask | undefined = last; task; task = cameFrom.get(task)) path.push(task);
  const steps = path.reverse().flatMap((task, index) => {
    const next = path[index + 1];
    const through = task.state === 'waiting' && (!next || task.awaited?.toTaskId === next.id);
    return through && task.awaited ? [task, task.awaited] : [task];
  });
  const omittedLinks = Math.max(0, steps.length - 2 * endLinks);
  const chain = steps.toSpliced(endLinks, omittedLinks).map((step) => toLink(step, snapshot));

  const why = root?.summary ?? describeTask(last, snapshot);
  const lead = root ? 'Held up behind' : 'Waiting for';
  const opening = start.keyHolder ? describeTask(start, snapshot) : `${lead} ${quoted(last.title)}.`;
  const explanation: Omit<Explanation, 'finding'> = {
    taskId: start.id,
    verdict: root ? (rootOf.has(start) ? 'stuck' : 'held_up') : statusOf(last, snapshot),
    summary: last === start ? why : start.keyHolder && !root ? opening : `${opening} ${why}`,
    chain,
    omittedLinks,
  };
  return { explanation, root: root && { ...root, ...root.forTask?.(last) } };
}

const waitedFor = ({ state, ahead, keyHolder }: OpenTask) =>
  state === 'waiting' ? ahead : keyHolder ? [keyHolder] : [];

/** For a task that no finding holds up. */
const statusOf = (task: OpenTask, snapshot: Snapshot) =>
  isUnserved(task, snapshot) ? 'unserved' : isParked(task, snapshot) ? 'parked' : 'moving';

function toLink(step: OpenTask | SignalRow, snapshot: Snapshot): Link {
  const { id, state } = step;
  return 'title' in step
    ? {
        kind: 'task',
        id,
        state,
        title: step.title,
        origin: originOf(step),
        note: describeTask(step, snapshot),
      }
    : { kind: 'signal', id, state, title: step.kind, origin: null, note: describeSignal(step, snapshot) };
}
