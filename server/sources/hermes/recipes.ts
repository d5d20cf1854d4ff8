import type { MirroredTask, RequestedAction } from '../adapter';
import type { Step } from './command-line';
import type { CardFacts } from './facts';
import { holdMark } from './state';

/** What decides which Hermes command applies to a task. */
export interface KanbanTask {
  id: string;
  status: string | null;
  assignee: string;
  /** Hermes blocked it for failing too often. */
  tripped: boolean;
  /** The dispatcher's respawn guard refuses to start it, and will go on refusing. */
  guarded: boolean;
  blockedBefore: boolean;
  /** Its claim has run out. */
  expired: boolean;
}

export function toKanbanTask(task: MirroredTask): KanbanTask {
  const facts = task.external as CardFacts | null | undefined;
  return {
    id: task.externalId ?? '',
    status: task.externalStatus ?? null,
    assignee: task.queue,
    tripped: task.blockCause === 'breaker',
    guarded: facts?.guard?.until === null,
    blockedBefore: facts?.blockedBefore ?? false,
    expired: task.leaseExpired,
  };
}

/** The commands that carry out an action on one task. */
export interface Recipe {
  move: 'unblock' | 'clear guard' | 'block' | 'reassign' | 'reclaim' | 'dispatch';
  steps: Step[];
  /** The commands for an older build, which rejects `steps` with a usage error. */
  olderSteps?: Step[];
  /** What else it does, for a preview. */
  effect: string;
}

interface Impossible {
  why: string;
  /** What comes closest, for a person to judge and run. */
  byHand?: Step[];
}

export function recipeFor(task: KanbanTask, { type, to, reason }: RequestedAction): Recipe | Impossible {
  if (task.status === 'done' || task.status === 'archived') return { why: `It is already ${task.status}.` };
  if (task.id.startsWith('-')) return { why: 'Hermes would take its id for a flag.' };
  switch (type) {
    case 'unblock':
      return unblock(task, reason);
    case 'hold':
      return hold(task, reason);
    case 'poke':
      return poke(task);
    case 'retarget':
      return retarget(
        task,
        to && ('queue' in to ? to.queue : 'daemonName' in to ? to.daemonName : undefined),
        reason,
      );
    case 'cancel':
      return { why: 'Hermes has no cancel. It can archive a task, but that releases the tasks behind it.' };
    default:
      return { why: `Hermes has nothing like ${type}.` };
  }
}

/** Joined to its flag, a reason that begins with a dash cannot be taken for another flag. */
const reasonFlag = (reason?: string) =>
  !reason ? [] : reason.startsWith('-') ? [`--reason=${reason}`] : ['--reason', reason];

const comment = (id: string, text?: string): Step[] => (text ? [['comment', id, `UNBLOCK: ${text}`]] : []);

function unblock(task: KanbanTask, reason?: string): Recipe | Impossible {
  const { id, status, guarded } = task;
  const release = ['unblock', id, ...reasonFlag(reason)];
  const olderRelease = [...comment(id, reason), ['unblock', id]];
  if (status === 'blocked' || status === 'scheduled') {
    const effect = 'Its failure count starts again, and the reason is left as a comment.';
    return { move: 'unblock', steps: [release], olderSteps: olderRelease, effect };
  }
  if (guarded) {
    // Unblock refuses a ready task, and reassigning clears the guard only if the profile changes.
    const steps = [block(task, 'clearing the respawn guard'), release];
    return {
      move: 'clear guard',
      steps,
      effect: 'That makes Hermes forget the last error, which ends its guard.',
    };
  }
  if (status !== 'triage')
    return { why: `It is ${status} in Hermes, which unblocks only a blocked or scheduled task.` };
  return {
    why: 'Hermes cannot unblock a task in triage. Its specify command takes it out, and has a model rewrite it.',
    byHand: [...comment(id, reason), ['specify', id]],
  };
}

/**
 * A second block of the same kind sends a task to triage, where it cannot be unblocked, so the kind is
 * varied.
 */
const block = ({ id, blockedBefore }: KanbanTask, reason?: string): Step => [
  'block',
  id,
  reason ? `${holdMark}: ${reason}` : holdMark,
  ...(blockedBefore ? ['--kind', 'needs_input'] : []),
];

function hold(task: KanbanTask, reason?: string): Recipe | Impossible {
  const { status, blockedBefore } = task;
  if (status !== 'running' && status !== 'ready')
    return { why: `It is ${status} in Hermes, which can hold only a running or ready task.` };
  const effects = [
    status === 'running'
      ? 'Its run ends, but some builds leave the worker running.'
      : 'It is blocked until unblocked.',
    ...(blockedBefore ? ['Without --kind, this second block would send it to triage.'] : []),
  ];
  return {
    move: 'block',
    steps: [block(task, reason)],
    olderSteps: blockedBefore ? [block({ ...task, blockedBefore: false }, reason)] : undefined,
    effect: effects.join(' '),
  };
}

const killsWorker = 'Its worker is killed only if it runs on this host.';

const reclaim = ({ id }: KanbanTask): Recipe => ({
  move: 'reclaim',
  steps: [['reclaim', id]],
  effect: `It becomes ready again. ${killsWorker}`,
});

function poke(task: KanbanTask): Recipe | Impossible {
  const { status, guarded, expired } = task;
  if (status === 'running')
    return expired
      ? reclaim(task)
      : { why: 'Hermes cannot reach a running worker. Re-target the task to restart it.' };
  if (guarded) return { why: 'The dispatcher would refuse it again. Unblock clears its guard.' };
  if (status !== 'ready' && status !== 'todo')
    return { why: `It is ${status} in Hermes, so no tick would start it.` };
  const effect =
    "That is a whole tick, which starts workers on this host for any of the board's ready tasks.";
  return { move: 'dispatch', steps: [['dispatch', '--json']], effect };
}

function retarget(task: KanbanTask, profile: string | undefined, reason?: string): Recipe | Impossible {
  const { id, status, assignee, tripped } = task;
  if (profile === undefined) return { why: 'A Hermes task can go only to a profile. Name one as the queue.' };
  if (/^(-|(none|null)$)/i.test(profile)) return { why: `Hermes would not take "${profile}" for a profile.` };
  const running = status === 'running';
  if (profile.toLowerCase() === assignee.toLowerCase())
    return running ? reclaim(task) : { why: `It is already assigned to ${assignee}.` };
  const effects = [
    tripped
      ? 'That resets its failure count, so it also releases the task.'
      : 'That resets its failure count.',
    ...(running ? [killsWorker] : []),
  ];
  return {
    move: 'reassign',
    steps: [['reassign', id, profile, ...(running ? ['--reclaim'] : []), ...reasonFlag(reason)]],
    effect: effects.join(' '),
  };
}
