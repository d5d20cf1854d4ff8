import { loadQuestions } from '../../engine/readers/question';
import { addFeedback } from '../../engine/transitions/add-feedback';
import { liftBlock } from '../../engine/transitions/move-task';
import { stopWaiting } from '../../engine/transitions/questions';
import { recordAnswer } from '../../engine/transitions/record-answer';
import { settleTasks } from '../../engine/transitions/settle-tasks';
import type { LockedSignal } from '../../engine/transitions/signal-rows';
import { type LockedTask, lockTasks, saveTasks } from '../../engine/transitions/task-rows';
import { limits } from '../../model/limits';
import { labelOf, likenessOf, type Question, reasonOf, wordingOf } from '../../model/question';
import { anyOf, clip } from '../../model/text';
import { visibleLine } from '../../model/visible';
import { byId, groupBy, idsOf } from '../../platform/group';
import type { Tx } from '../../platform/transaction';
import { describeState } from './put-back';
import { type ActionInput, type Rule, skip } from './rule';
import { zeroCounters } from './unblock';

const signal: Rule<LockedSignal> = {
  whyNot: ({ toPeople }) => (toPeople ? undefined : 'It is not a question for people.'),

  async apply(tx, signals, request) {
    const questions = byId(await loadQuestions(tx.db, { id: { in: idsOf(signals) } }));
    const differ = new Set([...questions.values()].map(likenessOf)).size > 1;
    const items = signals.map((signal) => {
      const question = questions.get(signal.id) as Question;
      return { signal, question, unfit: whyUnfit(question, request, differ) };
    });
    const fit = items.filter(({ unfit }) => !unfit);
    const tasks = byId(await lockTasks(tx, [...new Set(fit.map(({ question }) => question.taskId))]));
    const taskOf = ({ taskId }: Question) => tasks.get(taskId) as LockedTask;

    for (const { signal, question } of fit) await record(tx, signal, question, taskOf(question), request);
    await stopWaiting(
      tx,
      fit.map(({ signal }) => signal),
    );
    await releaseAnswered(tx, [...tasks.values()]);

    return items.map(({ question, unfit }) => {
      if (unfit) return skip(unfit);
      const chosen = labelOf(question, request.option ?? null);
      const task = taskOf(question);
      const then =
        task.state === 'running' ? 'It goes to the running attempt' : `The task is ${describeState(task)}`;
      return {
        detail: `${chosen ? `“${visibleLine(chosen)}”` : 'The answer'} to: ${clip(visibleLine(wordingOf(question)))} · ${then}.`,
      };
    });
  },
};

function whyUnfit(question: Question, { option }: ActionInput, differ: boolean): string | undefined {
  if (differ)
    return `The questions differ, so answer it by itself: ${clip(visibleLine(wordingOf(question)))}`;
  if (option === undefined ? question.freeText : labelOf(question, option)) return undefined;
  const ids = question.options.map(({ id }) => `“${id}”`);
  return ids.length > 0 ? `It needs the option ${anyOf(ids)}.` : 'It has no options. Answer in words.';
}

/** An answer that comes in time is feedback too, so that it outlives an attempt that dies before it has used it. */
async function record(
  tx: Tx,
  signal: LockedSignal,
  question: Question,
  task: LockedTask,
  { option, reason }: ActionInput,
): Promise<void> {
  const { attemptId } = question;
  const answer = await recordAnswer(tx, signal, question, { option: option ?? null, text: reason });
  const text = [labelOf(question, answer.option), reason].filter(Boolean).join('\n\n');
  await addFeedback(tx, [{ task, kind: 'answer', text, question: wordingOf(question), answer, attemptId }]);
}

/** A task that is blocked on its questions runs again once the last has its answer. */
async function releaseAnswered(tx: Tx, tasks: LockedTask[]): Promise<void> {
  const asking = tasks.filter(({ blockCause }) => blockCause === 'question');
  const open = await loadQuestions(tx.db, { fromTaskId: { in: idsOf(asking) }, endedAt: null });
  const openOf = groupBy(open, ({ taskId }) => taskId);
  for (const task of asking) {
    const left = openOf.get(task.id);
    if (left) task.blockReason = clip(reasonOf(left), limits.proseLength);
    else liftBlock(Object.assign(task, zeroCounters));
  }
  await settleTasks(tx, asking);
  await saveTasks(tx, asking);
}

export const answer = { signal };
