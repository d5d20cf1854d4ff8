import { groupBy } from '../../platform/group';
import { shellWords } from '../../model/shell';
import type { Fix, Trouble } from '../format';
import { commandLine, planFor, type Wish } from './plans';

/** Stands for a task's id in a command that loops over several. No id or reason has this in it. */
const anyId = 'SIGNALBOX_TASK_ID';

/** `hermes kanban`, for one board. */
export function kanbanOf(
  { slug, path }: { slug?: string; path?: string | null },
  program = 'hermes',
): string {
  const words = shellWords([program, 'kanban', ...(slug ? ['--board', slug] : [])]);
  return path ? `HERMES_KANBAN_DB=${shellWords([path])} ${words}` : words;
}

/** What a person would paste to do this to these tasks, in any build of Hermes. Empty if nothing does it. */
export function pasteFor(kanban: string, tasks: Trouble['tasks'], wish: Wish): string {
  const byCommand = groupBy(tasks, (task) => {
    const plan = planFor(task.id.startsWith('-') ? task : { ...task, id: anyId }, wish);
    if ('why' in plan) return commandLine(kanban, plan.byHand ?? []);
    return commandLine(kanban, (plan.move === 'unblock' && plan.olderSteps) || plan.steps);
  });
  byCommand.delete('');
  const lines = [...byCommand].map(([command, some]) => {
    const ids = shellWords(some.map(({ id }) => id));
    if (some.length === 1 || !command.includes(anyId)) return command.replaceAll(anyId, () => ids);
    return `for id in ${ids}; do ${command.replaceAll(anyId, () => '"$id"')}; done`;
  });
  return lines.join('; ');
}

/** What ends a finding in Hermes, where a guard, a loop and an expired claim each need a command of their own. */
export function fixes({ cause, tasks, suggestion, facts, path }: Trouble): Fix[] {
  const kanban = kanbanOf({ ...facts, path });

  function fix(label: string, { reason, ...action }: Wish, some = tasks, to = action.to): Fix[] {
    const wish = { ...action, to, reason };
    const command = pasteFor(kanban, some, wish);
    if (!command) return [];
    const whys = some
      .map((task) => planFor(task, wish))
      .map((plan) => ('why' in plan ? plan.why : undefined));
    const unavailable = whys.every(Boolean) ? whys[0] : undefined;
    return [{ label, action, command, unavailable, needsAnswer: cause === 'question' }];
  }

  switch (cause) {
    case 'breaker_open':
      return fix('Unblock', { type: 'unblock' });
    case 'crash_loop':
      return fix('Stop the loop', { type: 'hold', reason: 'it was looping' });
    case 'question': {
      const answer: Wish = { type: 'unblock', reason: 'YOUR ANSWER' };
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
