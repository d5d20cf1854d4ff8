import { shellWords } from '../../model/shell';
import { groupBy } from '../../platform/group';
import type { AdvisedSource, Fix, MirroredTask, RequestedAction } from '../adapter';
import { commandLine, type Place, type Step } from './command-line';
import { type KanbanTask, toKanbanTask } from './kanban-task';
import { recipeFor } from './recipes';

export function whyNot(task: KanbanTask, action: RequestedAction): string | undefined {
  const recipe = recipeFor(task, action);
  return 'why' in recipe ? recipe.why : undefined;
}

/** A placeholder for the task's id, so that tasks which need the same command can share one shell loop. */
const anyId = 'SIGNALBOX_TASK_ID';

/** What a person would paste to do this to these tasks, in any build of Hermes. Empty if nothing does it. */
export function commandToPaste(
  { facts, path }: AdvisedSource,
  tasks: KanbanTask[],
  action: RequestedAction,
): string {
  const byCommand = groupBy(tasks, (task) => {
    const recipe = recipeFor(task.id.startsWith('-') ? task : { ...task, id: anyId }, action);
    const steps = 'why' in recipe ? (recipe.byHand ?? []) : (recipe.olderSteps ?? recipe.steps);
    return commandLine({ ...facts, path }, steps);
  });
  byCommand.delete('');
  const lines = [...byCommand].map(([command, some]) => {
    const ids = shellWords(some.map(({ id }) => id));
    if (some.length === 1 || !command.includes(anyId)) return command.replaceAll(anyId, () => ids);
    return `for id in ${ids}; do ${command.replaceAll(anyId, () => '"$id"')}; done`;
  });
  return lines.join('; ');
}

/**
 * A button with its command, or nothing if Hermes would accept it for none of the tasks. The reason and `to`
 * are examples for the command, since the button asks the operator for its own.
 */
export function fixFor(
  source: AdvisedSource,
  mirrored: MirroredTask[],
  label: string,
  { reason, ...action }: RequestedAction,
  to = action.to,
): Fix[] {
  const tasks = mirrored.map((task) => toKanbanTask(task, source));
  const example = { ...action, to, reason };
  const command = commandToPaste(source, tasks, example);
  if (!command) return [];
  const refusals = tasks.map((task) => whyNot(task, example));
  return [{ label, action, command, unavailable: refusals.every(Boolean) ? refusals[0] : undefined }];
}

/** Re-targeting a running task to its own profile reclaims it. */
export const restart = (source: AdvisedSource, tasks: MirroredTask[]) =>
  fixFor(source, tasks, 'Reclaim and run again', { type: 'retarget', to: { queue: tasks[0]?.queue ?? '' } });

export const answer = (source: AdvisedSource, tasks: MirroredTask[] = [], label = 'Answer and unblock') =>
  fixFor(source, tasks, label, { type: 'unblock', reason: 'YOUR ANSWER' }).map((fix) => ({
    ...fix,
    needsAnswer: true,
  }));

export const assignToProfile = (source: AdvisedSource, tasks: MirroredTask[]) =>
  fixFor(source, tasks, 'Assign to a profile', { type: 'retarget' }, { queue: 'PROFILE' });

/** A remedy that none of our actions carries out. */
export interface ByHand {
  label: string;
  steps: Step[];
  why: string;
}

export const byHand = (place: Place, { label, steps, why }: ByHand): Fix => ({
  label,
  action: { type: 'unblock' },
  command: commandLine(place, steps),
  unavailable: why,
});

export const asksForReview = (reason: string) =>
  /\breview[- ](required|needed|requested)|\b(needs?|awaiting|ready for|waiting (for|on)) (a |the |human |code )*review/i.test(
    reason,
  );

export const sendToReview = (ids: string[]): ByHand => ({
  label: 'Send to review, which skips the guard',
  steps: ids.map((id) => ['request-review', id]),
  why: 'Only you can tell whether the pull request is ready for a review.',
});

export const acceptWork = (ids: string[]): ByHand => ({
  label: 'Accept the work as done',
  steps: [['complete', ...ids]],
  why: 'Completing a task cannot be undone, so it is left to you.',
});
