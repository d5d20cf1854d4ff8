import { shellWords } from '../../model/shell';
import type { Fix, Trouble } from '../format';
import { holdMark } from './state';

/** Stands for a task's id among a command's arguments. */
const id = Symbol('id');
type Step = [verb: string, ...values: (string | typeof id)[]];

/** The commands that end a finding in Hermes, where a guard, a loop and an expired claim each need their own. */
export function fixes({ cause, tasks, suggestion, facts }: Trouble): Fix[] {
  const kanban = shellWords(['hermes', 'kanban', ...(facts.slug ? [`--board=${facts.slug}`] : [])]);

  function fix(label: string, action: Fix['action'], steps: Step[], targets = tasks): Fix[] {
    const ids = targets.map((task) => task.id);
    if (ids.length === 0) return [];
    const line = ([verb, ...values]: Step) => {
      const texts = values.flatMap((value) => (value === id ? ids : value));
      const words = values.map((value) =>
        value !== id ? shellWords([value]) : ids.length > 1 ? '"$id"' : shellWords(ids),
      );
      return [kanban, verb, ...(texts.some((text) => text.startsWith('-')) ? ['--'] : []), ...words].join(
        ' ',
      );
    };
    const body = steps.map(line).join(' && ');
    const command = ids.length > 1 ? `for id in ${shellWords(ids)}; do ${body}; done` : body;
    return [{ label, action, command, needsAnswer: cause === 'question' }];
  }

  switch (cause) {
    case 'breaker_open':
      return fix('Unblock, once the fault is fixed', { type: 'unblock' }, [['unblock', id]]);
    case 'crash_loop':
      return fix('Stop the loop', { type: 'hold' }, [['block', id, `${holdMark}: it was looping`]]);
    case 'question': {
      // Older builds have no `unblock --reason`, and none unblocks a task in triage.
      const answer: Step = ['comment', id, 'YOUR ANSWER'];
      const triaged = tasks.filter(({ status }) => status === 'triage');
      const blocked = tasks.filter(({ status }) => status !== 'triage');
      return [
        ...fix('Answer and unblock', { type: 'unblock' }, [answer, ['unblock', id]], blocked),
        ...fix('Answer and take it out of triage', { type: 'unblock' }, [answer, ['specify', id]], triaged),
      ];
    }
    case 'lease_expired':
    case 'no_progress':
      return fix('Reclaim and run again', { type: 'poke' }, [['reclaim', id]]);
    case 'guarded':
      // Unblock refuses a ready task, and reassigning clears the guard only if the profile changes.
      return fix('Clear the guard, once the fault is fixed', { type: 'unblock' }, [
        ['block', id, `${holdMark}: clearing the respawn guard`],
        ['unblock', id],
      ]);
    case 'no_daemon':
      return fix(
        suggestion ? `Reassign to ${suggestion}` : 'Assign to a profile',
        { type: 'retarget', ...(suggestion && { to: { queue: suggestion } }) },
        [['reassign', id, suggestion ?? 'PROFILE']],
      );
    case 'source_silent':
      return [
        { label: 'Run one tick of the dispatcher', action: { type: 'poke' }, command: `${kanban} dispatch` },
      ];
    default:
      return [];
  }
}
