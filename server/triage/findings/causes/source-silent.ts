import { shellWords } from '../../../model/shell';
import { plural } from '../../../model/text';
import { isUrl } from '../../../sources/location';
import { advisorOf } from '../../../sources/lookup';
import { claimableFor, isOverdue, isServed } from '../eligibility';
import { judgementOf, tasksWithIds, unjudgedTasks } from '../judgement';
import type { Rule } from '../rule';
import type { OpenTask } from '../snapshot';
import { age, ago } from '../words';

const missedTicks = 3;

/** A dispatcher with nothing to do leaves no trace either. It has stopped only if work was left undone. */
const dispatcherStopped: Rule = (snapshot, tasks) => {
  const { source, dispatcher, running, thresholds, ageMs } = snapshot;
  if (!source || !dispatcher) return [];
  const seenAt = dispatcher.seenAt === null ? null : new Date(dispatcher.seenAt);
  if (seenAt && ageMs(seenAt) <= missedTicks * dispatcher.tickMs) return [];

  const overdue = unjudgedTasks(snapshot).filter((task) => isOverdue(task, snapshot));
  // While workers run, a ready task may just be waiting for a slot. Making a waiting task ready needs no slot, so
  // that always counts.
  const idle = overdue.length === running.length;
  const graceMs = Math.max(thresholds.noDaemonMs, missedTicks * dispatcher.tickMs);
  const isNeglected = (task: OpenTask) =>
    task.state === 'waiting'
      ? task.ahead.length === 0 && !task.cancelledDependency && ageMs(task.stateSince) > graceMs
      : idle && claimableFor(graceMs, task, snapshot) && isServed(task, snapshot);
  const neglected = [
    ...tasksWithIds(judgementOf(snapshot).unstarted, snapshot),
    ...tasks.filter(isNeglected),
  ];
  const first = neglected[0] ?? overdue[0];
  if (!first) return [];

  return [
    {
      subject: '',
      summary: seenAt
        ? `The dispatcher seems to have stopped: there has been no sign of it for ${age(snapshot, seenAt)}`
        : 'No dispatcher has ever run on this board',
      evidence: [
        overdue.length > 0 &&
          `${plural(overdue.length, 'expired claim was', 'expired claims were')} neither renewed nor reclaimed.`,
        neglected.length > 0 && `${plural(neglected.length, 'task')} could start, and nothing has tried.`,
      ],
      since: seenAt ?? first.dueAt,
      tasks: neglected,
      remedies: [],
      advice: advisorOf(source.kind)?.dispatcherStopped?.(source),
    },
  ];
};

const unreadable: Rule = (snapshot) => {
  const { fault, name = '', path, asOf = snapshot.now } = snapshot.source ?? {};
  if (!fault) return [];
  return [
    {
      subject: 'unreadable',
      summary: `${name} cannot be read: ${fault}`,
      evidence: [
        `What you see of it was read ${ago(snapshot, asOf)}.`,
        `Its ${isUrl(path ?? '') ? 'address' : 'file'} is ${path}.`,
      ],
      since: asOf,
      tasks: [],
      remedies: [],
      advice: {
        text: 'It is followed again by itself once it can be read. If it is gone for good, detach it.',
        command: shellWords(['signalbox', 'detach', name]),
      },
    },
  ];
};

export const sourceSilent: Rule = (snapshot, tasks) =>
  [unreadable, dispatcherStopped].flatMap((rule) => rule(snapshot, tasks));
