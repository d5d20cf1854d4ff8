import { limits } from '../../../model/limits';
import { type Asked, inFullLead, likenessOf, wordingOf } from '../../../model/question';
import { clip, plural } from '../../../model/text';
import { visibleLine } from '../../../model/visible';
import { quoted } from '../../../model/words';
import { groupBy } from '../../../platform/group';
import { cancel } from '../proposals';
import { earliest, type Proposal, type Root, type Rule, type Some } from '../rule';
import type { OpenTask, Snapshot } from '../snapshot';
import { agree, named } from '../words';

/** A question and its task. One with no id is the reason of a block, and an unblock answers it. */
interface Asking {
  task: OpenTask;
  id: string | null;
  asked: Asked;
  since: Date;
  /** Whether the task is counted in this question's finding, since a task belongs to one finding only. */
  counts: boolean;
}

function askingsOf({ questions, taskById }: Snapshot, tasks: OpenTask[]): Asking[] {
  const asks = (task?: OpenTask) => task?.state === 'running' || task?.blockCause === 'question';
  const uncounted = new Set(tasks.filter(asks));
  const sent = questions.flatMap(({ id, taskId, createdAt, text, command, options, freeText }) => {
    const task = taskById.get(taskId);
    // A task that a person has put on hold is parked on purpose. Its question stays on Signals.
    if (!task || !asks(task)) return [];
    const asked = { text, command, options, freeText, key: null };
    return { task, id, asked, since: new Date(createdAt), counts: uncounted.delete(task) };
  });
  const blocks = [...uncounted].flatMap((task) => {
    if (task.blockCause !== 'question') return [];
    const asked = {
      text: task.blockReason?.trim() ?? '',
      command: null,
      options: [],
      freeText: true,
      key: null,
    };
    return { task, id: null, asked, since: task.stateSince, counts: true };
  });
  return [...sent, ...blocks];
}

export const question: Rule = (snapshot, tasks) => {
  // Word for word, since "Delete invoice 4711?" is not "Delete invoice 4712?". A source's remedies take in all of a
  // finding's tasks, so there each question stands alone.
  const subjectOf = ({ task, id, asked }: Asking) =>
    snapshot.source ? task.id : id ? likenessOf(asked) : asked.text;
  return [...groupBy(askingsOf(snapshot, tasks), subjectOf)].map(([subject, askings]) => ({
    subject,
    ...describe(askings),
    forTask: (task) => ledBy(askings.find((asking) => asking.task === task) ?? askings[0], askings),
  }));
};

function describe(askings: Some<Asking>): Omit<Root, 'subject'> {
  const [first] = askings;
  const { task, asked } = first;
  const tasks = [...new Set(askings.map(({ task }) => task))] as Some<OpenTask>;
  const running = tasks.filter(({ state }) => state === 'running').length;
  const wording = visibleLine(asked.command === null ? asked.text : `${asked.text} ${asked.command}`);
  return {
    summary: `${named(tasks)} ${agree(tasks, 'needs', 'need')} a person: ${clip(wording, limits.nameLength)}`,
    evidence: [
      task.externalStatus === 'triage' &&
        `${quoted(task.title)} went to triage, because it blocked again after an unblock.`,
      first.id &&
        tasks.length === 1 &&
        running === 1 &&
        'Its attempt is still waiting, and gets the answer at once.',
      first.id &&
        tasks.length === 1 &&
        running === 0 &&
        'It stopped waiting, and runs again with the answer.',
      tasks.length > 1 && `${plural(tasks.length, 'task')} ask the same, and each needs its own answer.`,
      wording.length > limits.nameLength && `${inFullLead} ${clip(visibleLine(wordingOf(asked)))}`,
    ],
    since: earliest(askings, ({ since }) => since),
    tasks: askings.flatMap(({ task, counts }) => (counts ? task : [])),
    targets: tasks,
    ...ledBy(first, askings),
  };
}

/** The remedies answer for one task, however many ask the same. */
function ledBy(first: Asking, askings: Some<Asking>): Pick<Root, 'remedies' | 'question'> {
  const { task, id, asked } = first;
  const whose = askings.length > 1 ? ` for ${quoted(task.title)}` : '';
  const answers: Proposal[] = id
    ? [
        ...asked.options.map(({ id: option, label }) => ({
          label: visibleLine(label),
          action: { type: 'answer' as const, signalIds: [id], option },
        })),
        ...(asked.freeText
          ? [{ label: 'Answer', action: { type: 'answer' as const, signalIds: [id] }, needsAnswer: true }]
          : []),
      ]
    : [{ label: 'Answer and unblock', action: { type: 'unblock', taskIds: [task.id] }, needsAnswer: true }];
  const askers = [first, ...askings.filter((other) => other !== first)].slice(0, limits.findingTaskIds);
  return {
    remedies: [
      ...answers.map((answer) => ({ ...answer, label: answer.label + whose })),
      cancel([...new Set(askings.map(({ task }) => task))]),
    ],
    question: {
      ...asked,
      askers: askers.map(({ task, id }) => ({ taskId: task.id, title: task.title, questionId: id })),
    },
  };
}
