import { groupBy } from '../../platform/group';
import type { AdvisedSource, Advisor, Fix, MirroredFinding } from '../adapter';
import { hermesCommand } from './command-line';
import type { BoardFacts } from './facts';
import {
  acceptWork,
  answer,
  asksForReview,
  assignToProfile,
  byHand,
  commandToPaste,
  fixFor,
  restart,
  whyNot,
} from './fixes';
import { judge } from './judge/judge';
import { factsOf, toKanbanTask } from './kanban-task';
import type { Restarter } from './loops';

export const advisor: Advisor = {
  judge,
  fixes,
  evidence,

  assess(type, mirrored, source) {
    const task = toKanbanTask(mirrored, source);
    const action = { type, to: { queue: 'PROFILE' }, reason: 'YOUR REASON' };
    return { whyNot: whyNot(task, action), command: commandToPaste(source, [task], action) || null };
  },

  dispatcherStopped: ({ facts, path }) =>
    (facts as BoardFacts).config?.dispatch_in_gateway === false
      ? {
          text: 'kanban.dispatch_in_gateway is off. See that whatever runs the ticks in its place, such as a timer, is up.',
          command: null,
        }
      : {
          text: 'See that the process which runs the dispatcher is up. In Hermes that is the gateway. Where it is no service, use `hermes gateway run`.',
          command: hermesCommand({ ...facts, path }, ['gateway', 'start']),
        },
};

function fixes({ cause, suggestion, tasks }: MirroredFinding, source: AdvisedSource): Fix[] {
  const place = { ...source.facts, path: source.path };
  switch (cause) {
    case 'breaker_open':
      return fixFor(source, tasks, 'Unblock', { type: 'unblock' });
    case 'crash_loop':
      return fixFor(source, tasks, 'Stop the loop', { type: 'hold', reason: 'it was looping' });
    case 'question': {
      const inTriage = groupBy(tasks, ({ externalStatus }) => externalStatus === 'triage');
      const finished = (inTriage.get(false) ?? [])
        .filter(({ blockReason }) => asksForReview(blockReason ?? ''))
        .map(({ externalId }) => externalId ?? '');
      return [
        ...answer(source, inTriage.get(false)),
        ...answer(source, inTriage.get(true), 'Answer and take it out of triage'),
        ...(finished.length > 0 ? [byHand(place, acceptWork(finished))] : []),
      ];
    }
    case 'deadlock': {
      // Each task of the circle waits for the next, so this frees the first.
      const [child, parent = child] = tasks.map(({ externalId }) => externalId ?? '');
      const why = 'Only you can tell which link of the circle is the wrong one.';
      return child && parent
        ? [byHand(place, { label: 'Break the circle', steps: [['unlink', parent, child]], why })]
        : [];
    }
    case 'lease_expired':
      return fixFor(source, tasks, 'Reclaim and run again', { type: 'poke' });
    case 'no_progress':
    case 'long_running':
      return restart(source, tasks);
    case 'guarded':
      return fixFor(source, tasks, 'Clear the guard', { type: 'unblock' });
    case 'no_daemon':
      return suggestion
        ? fixFor(source, tasks, `Reassign to ${suggestion}`, { type: 'retarget', to: { queue: suggestion } })
        : assignToProfile(source, tasks);
    case 'source_silent':
      return fixFor(source, tasks, 'Run one tick of the dispatcher', { type: 'poke' });
    default:
      return [];
  }
}

const restarts: Record<Restarter, string> = {
  dependency: 'It blocks for a dependency but has no open parent, so every tick starts it again.',
  triage: 'Each block sends it to triage, and kanban.auto_decompose rewrites it and starts it again.',
  unblock: 'Something keeps unblocking it, such as a script, and each unblock resets its failure count.',
  review: 'Hermes counts each hand-off between author and reviewer as a success.',
  reclaim:
    'Something keeps reclaiming it, such as a clean-up script, and each reclaim resets its failure count.',
  'rate limit': 'Hermes counts a rate limit as no failure, and tries again after each cooldown.',
};

function evidence({ cause, tasks: [task], now }: MirroredFinding) {
  if (!task) return [];
  const { restarter, pullRequest, worker } = factsOf(task);
  const blocked = cause === 'question' || cause === 'breaker_open';
  return [
    cause === 'crash_loop' && restarter && restarts[restarter],
    cause === 'no_daemon' &&
      task.externalStatus === 'review' &&
      'It is in review, and the dispatcher passes it over at every tick.',
    cause === 'lease_expired' &&
      worker?.unclaimed &&
      worker.pid !== null &&
      `Its row has no claim, so Hermes will not kill its worker. See first that process ${worker.pid} on ${worker.host} has ended.`,
    blocked &&
      pullRequest &&
      new Date(pullRequest.until) > now &&
      `A comment links to a pull request, so even when unblocked it does not start before ${pullRequest.until.replace(/\.\d+/, '')}.`,
  ];
}
