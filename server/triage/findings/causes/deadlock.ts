import { limits } from '../../../model/limits';
import { clip, plural } from '../../../model/text';
import { quoted } from '../../../model/words';
import { idsOf } from '../../../platform/group';
import { findCircles } from '../circles';
import type { Proposal, Rule } from '../rule';
import type { OpenTask } from '../snapshot';
import { listed } from '../words';

/** One step of a circle: `task` waits for `next`. */
interface Step {
  task: OpenTask;
  next: OpenTask;
  isDependency: boolean;
}

const shownSteps = 8;

function describe({ task, next, isDependency }: Step): string {
  const [who, whom] = [quoted(task.title), task === next ? 'itself' : quoted(next.title)];
  if (isDependency) return `${who} depends on ${whom}.`;
  return task.awaited
    ? `${who} waits for ${whom} to acknowledge ${quoted(task.awaited.kind)}.`
    : `${who} waits for ${quoted(task.wait?.kind ?? '')} from its child ${whom}.`;
}

/** Our own dependencies alone can form no circle, so there is always a wait to end. */
function wakeWaiter(steps: Step[]): Proposal[] {
  const waiters = steps.filter(({ isDependency }) => !isDependency).map(({ task }) => task);
  const task = waiters.find(({ dependencies }) => dependencies.length === 0) ?? waiters[0];
  return task ? [{ label: `Wake ${short(task)}`, action: { type: 'wake', taskIds: [task.id] } }] : [];
}

/** The children of one task often all depend on it, and are then all let go. */
function dropDependency(steps: Step[]): Proposal[] {
  const step = steps.find(({ isDependency, next }) => isDependency && next.wait);
  if (!step) return [];
  const { task, next } = step;
  const siblings = next.children.filter(
    (child) => child.state === 'waiting' && child.dependencies.includes(next),
  );
  const tasks = siblings.includes(task) ? siblings.slice(0, limits.batchItems) : [task];
  return [
    {
      label: `Run ${tasks.length === 1 ? short(task) : plural(tasks.length, 'child', 'children')} first`,
      action: { type: 'wake', taskIds: idsOf(tasks), without: [next.id] },
    },
  ];
}

const short = ({ title }: OpenTask) => quoted(clip(title, 40));

export const deadlock: Rule = (snapshot, tasks) => {
  const free = new Set(tasks);
  // A source's own rules may have spoken for some of its tasks already.
  return findCircles(snapshot.source ? tasks : snapshot.tasks).map((circle) => {
    const steps = circle.map((task, index): Step => {
      const next = circle[(index + 1) % circle.length] ?? task;
      return { task, next, isDependency: task.dependencies.includes(next) };
    });
    const titles = circle.map(({ title }) => quoted(title));
    const who =
      circle.length > 3 || new Set(titles).size < titles.length
        ? plural(circle.length, 'task')
        : listed(titles);
    const rest = steps.length - shownSteps;
    return {
      subject: circle[0]?.id ?? '',
      summary:
        circle.length === 1
          ? `${who} waits for itself, so it can never run`
          : `${who} wait for each other, so none can ever run`,
      evidence: [
        steps.slice(0, shownSteps).map(describe).join(' '),
        rest > 0 && `The circle closes after ${plural(rest, 'more step')}.`,
      ],
      since: new Date(Math.max(...circle.map(({ stateSince }) => +stateSince))),
      tasks: circle.filter((task) => free.has(task)),
      remedies: [...wakeWaiter(steps), ...dropDependency(steps)],
    };
  });
};
