import { shellWords } from '../../model/shell';
import { groupBy } from '../../platform/group';
import type { AdvisedSource, Advisor, Fix, MirroredFinding, RequestedAction } from '../adapter';
import { commandLine, kanbanCommand } from './command-line';
import type { BoardFacts } from './facts';
import { type KanbanTask, recipeFor, toKanbanTask } from './recipes';

export const advisor: Advisor = {
  fixes,

  assess(type, mirrored, source) {
    const task = toKanbanTask(mirrored);
    const action = { type, to: { queue: 'PROFILE' }, reason: 'YOUR REASON' };
    return { whyNot: whyNot(task, action), command: commandToPaste(source, [task], action) || null };
  },

  dispatcherStopped: {
    text: 'See that the process which runs the dispatcher is up. In Hermes that is the gateway.',
    command: 'hermes gateway start',
  },
};

function whyNot(task: KanbanTask, action: RequestedAction): string | undefined {
  const recipe = recipeFor(task, action);
  return 'why' in recipe ? recipe.why : undefined;
}

/** A placeholder for the task's id, so that tasks which need the same command can share one shell loop. */
const anyId = 'SIGNALBOX_TASK_ID';

/** What a person would paste to do this to these tasks, in any build of Hermes. Empty if nothing does it. */
function commandToPaste(
  { facts, path }: AdvisedSource,
  tasks: KanbanTask[],
  action: RequestedAction,
): string {
  const kanban = kanbanCommand({ slug: (facts as BoardFacts).slug, path });
  const byCommand = groupBy(tasks, (task) => {
    const recipe = recipeFor(task.id.startsWith('-') ? task : { ...task, id: anyId }, action);
    if ('why' in recipe) return commandLine(kanban, recipe.byHand ?? []);
    return commandLine(kanban, (recipe.move === 'unblock' && recipe.olderSteps) || recipe.steps);
  });
  byCommand.delete('');
  const lines = [...byCommand].map(([command, some]) => {
    const ids = shellWords(some.map(({ id }) => id));
    if (some.length === 1 || !command.includes(anyId)) return command.replaceAll(anyId, () => ids);
    return `for id in ${ids}; do ${command.replaceAll(anyId, () => '"$id"')}; done`;
  });
  return lines.join('; ');
}

function fixes({ cause, suggestion, ...finding }: MirroredFinding, source: AdvisedSource): Fix[] {
  const tasks = finding.tasks.map(toKanbanTask);

  /** The reason and `to` are examples for the command. The button asks the operator for its own. */
  function fix(label: string, { reason, ...action }: RequestedAction, some = tasks, to = action.to): Fix[] {
    const example = { ...action, to, reason };
    const command = commandToPaste(source, some, example);
    if (!command) return [];
    const refusals = some.map((task) => whyNot(task, example));
    const unavailable = refusals.every(Boolean) ? refusals[0] : undefined;
    return [{ label, action, command, unavailable, needsAnswer: cause === 'question' }];
  }

  switch (cause) {
    case 'breaker_open':
      return fix('Unblock', { type: 'unblock' });
    case 'crash_loop':
      return fix('Stop the loop', { type: 'hold', reason: 'it was looping' });
    case 'question': {
      const answer: RequestedAction = { type: 'unblock', reason: 'YOUR ANSWER' };
      const inTriage = groupBy(tasks, ({ status }) => status === 'triage');
      return [
        ...fix('Answer and unblock', answer, inTriage.get(false) ?? []),
        ...fix('Answer and take it out of triage', answer, inTriage.get(true) ?? []),
      ];
    }
    case 'lease_expired':
      return fix('Reclaim and run again', { type: 'poke' });
    case 'no_progress':
      return fix('Reclaim and run again', { type: 'retarget', to: { queue: tasks[0]?.assignee ?? '' } });
    case 'guarded':
      return fix('Clear the guard', { type: 'unblock' });
    case 'no_daemon':
      return suggestion
        ? fix(`Reassign to ${suggestion}`, { type: 'retarget', to: { queue: suggestion } })
        : fix('Assign to a profile', { type: 'retarget' }, tasks, { queue: 'PROFILE' });
    case 'source_silent':
      return fix('Run one tick of the dispatcher', { type: 'poke' });
    default:
      return [];
  }
}
