import type { RequestedAction } from '../adapter';
import type { Step } from './command-line';
import type { KanbanTask } from './kanban-task';
import { heldPrefix } from './lanes';
import { holdMark, isKnownStatus } from './state';

/** The commands that carry out an action on one task. */
export interface Recipe {
  move: 'unblock' | 'clear guard' | 'hold' | 'reassign' | 'reclaim' | 'dispatch';
  steps: Step[];
  /** The commands for an older build, which rejects `steps` with a usage error. */
  olderSteps?: Step[];
  /** What else it does, for a preview. */
  effect: string;
  /** The action that takes it back. */
  opposite?: RequestedAction;
  /** What that would not restore. */
  lasting?: string;
}

interface Impossible {
  why: string;
  /** What comes closest, for a person to judge and run. */
  byHand?: Step[];
}

export function recipeFor(task: KanbanTask, { type, to, reason }: RequestedAction): Recipe | Impossible {
  const obstacle = obstacleToAll(task);
  if (obstacle) return { why: obstacle };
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

function obstacleToAll({ id, status, worker, board }: KanbanTask): string | undefined {
  if (board.damage) return 'The board is damaged, and has to be repaired first.';
  if (status === 'done' || status === 'archived') return `It is already ${status}.`;
  if (id.startsWith('-')) return 'Hermes would take its id for a flag.';
  if (!isKnownStatus(status)) return `Hermes does not know the status "${status}", and can only archive it.`;
  if (status === 'running' && worker?.survivedKills)
    return 'Its worker has survived being killed, so releasing the task would start a second one beside it.';
  return undefined;
}

/** Joined to its flag, a reason that begins with a dash cannot be taken for another flag. */
const reasonFlag = (reason?: string) =>
  !reason ? [] : reason.startsWith('-') ? [`--reason=${reason}`] : ['--reason', reason];

const comment = (id: string, text?: string): Step[] => (text ? [['comment', id, `UNBLOCK: ${text}`]] : []);

const toHeldLane = ({ id, assignee }: KanbanTask): Step => ['reassign', id, heldPrefix + assignee];
const toOwnLane = ({ id, assignee }: KanbanTask): Step => ['reassign', id, assignee || 'none'];

function unblock(task: KanbanTask, reason?: string): Recipe | Impossible {
  const { id, status, guard, inHeldLane, oldLock, blockCause } = task;
  const opposite = { type: 'hold' } as const;
  const back = inHeldLane ? [toOwnLane(task)] : [];
  if (status === 'blocked' || status === 'scheduled') {
    // Unblock leaves an old claim in place, and the dispatcher would then never select the task.
    const rest = [...(oldLock && !task.hasOpenParents ? [['reclaim', id]] : []), ...back];
    return {
      move: 'unblock',
      steps: [['unblock', id, ...reasonFlag(reason)], ...rest],
      olderSteps: [...comment(id, reason), ['unblock', id], ...rest],
      effect: 'Its failure count starts again, and the reason is left as a comment.',
      opposite,
      lasting: blockCause === 'hold' ? undefined : 'It is on hold, where it was blocked.',
    };
  }
  if (inHeldLane)
    return {
      move: 'unblock',
      steps: [...comment(id, reason), ...back],
      effect: 'That ends the hold.',
      opposite,
    };
  if (guard?.reason === 'blocker_auth') {
    // Only a change of assignee clears the error in review too, and it uses up none of the worker's blocks.
    const effect = 'That makes Hermes forget the last error, which ends its guard.';
    return { move: 'clear guard', steps: [toHeldLane(task), toOwnLane(task)], effect };
  }
  if (status !== 'triage')
    return { why: `It is ${status} in Hermes, which unblocks only a blocked or scheduled task.` };
  return {
    why: 'Hermes cannot unblock a task in triage. Its specify command takes it out, and has a model rewrite it.',
    byHand: [...comment(id, reason), ['specify', id]],
  };
}

const killsWorker = 'Its worker is killed if it runs on this host.';

/**
 * `block` would use up the worker's one question, and both it and `schedule` leave a worker running. So a task
 * that runs, or may at any moment, first goes to a lane where nothing starts it, and loses its worker there.
 */
function hold(task: KanbanTask, reason?: string): Recipe | Impossible {
  const { id, status, blockCause, inHeldLane, worker, restarter } = task;
  if (status === 'scheduled' || inHeldLane) return { why: 'It is on hold already.' };
  const wasBlocked = blockCause === 'question' || blockCause === 'breaker';
  const opposite = wasBlocked && status === 'blocked' ? undefined : ({ type: 'unblock' } as const);
  const schedule = ['schedule', id, reason ? `${holdMark}: ${reason}` : holdMark];
  // Reclaiming a task that does not run would make it ready, if it had an old claim.
  const stop = [...toHeldLane(task), ...(task.oldLock ? [] : ['--reclaim'])];

  const unschedulable = status === 'review' || status === 'triage' || worker?.reviewing;
  if (unschedulable || restarter === 'review' || restarter === 'triage') {
    const effect = `Nothing starts a task of that assignee, and Unblock gives it back. ${killsWorker}`;
    return { move: 'hold', steps: [stop], effect, opposite };
  }
  const parked = 'It is scheduled until it is unblocked.';
  // A script that unblocks the task would also unblock it from `scheduled`, so it stays in the lane.
  if (restarter === 'unblock')
    return { move: 'hold', steps: [stop, schedule], effect: `${parked} ${killsWorker}`, opposite };
  return status === 'running' || task.retrying
    ? { move: 'hold', steps: [stop, schedule, toOwnLane(task)], effect: `${parked} ${killsWorker}`, opposite }
    : { move: 'hold', steps: [schedule], effect: parked, opposite };
}

const reclaim = ({ id }: KanbanTask): Recipe => ({
  move: 'reclaim',
  steps: [['reclaim', id]],
  effect: `It can be started again. ${killsWorker}`,
});

function poke(task: KanbanTask): Recipe | Impossible {
  const { id, status, expired, oldLock, board } = task;
  if (status === 'running')
    return expired
      ? reclaim(task)
      : { why: 'Hermes cannot reach a running worker. Re-target the task to restart it.' };
  if (oldLock && status === 'ready') return reclaim(task);
  if (oldLock && status === 'review') {
    const again = ['request-review', id, ...(task.assignee ? ['--reviewer', task.assignee] : [])];
    return { why: 'Hermes cannot reclaim a task in review.', byHand: [['reopen-review', id], again] };
  }
  const why = whyNoTickHelps(task);
  if (why) return { why };
  return {
    move: 'dispatch',
    // Without the limit, a tick goes by the default one and restarts tasks that have tripped.
    steps: [['dispatch', '--failure-limit', String(board.failureLimit), '--json']],
    effect: "That is a whole tick, which starts workers on this host for any of the board's ready tasks.",
  };
}

function whyNoTickHelps({ status, guard, served, blockCause, hasOpenParents, board }: KanbanTask) {
  if (blockCause || !['ready', 'todo', 'review'].includes(status ?? ''))
    return `It is ${status} in Hermes, so no tick would start it.`;
  if (hasOpenParents) return 'It waits for its parents, so no tick would start it.';
  if (guard?.until === null) return `The dispatcher would refuse it again (${guard.reason}).`;
  if (!served) return 'Its assignee is no profile, so no tick would start it. Re-target it.';
  if (board.pausedAt !== undefined) return 'Hermes is paused, and a tick from here would ignore that.';
  if (board.archived) return 'The board is archived.';
  if (board.outsideRoot)
    return "The board's file is in no Hermes root, so a tick would ignore the host's cap.";
  return undefined;
}

/** The empty profile, which only an undo asks for, unassigns the task. */
function retarget(task: KanbanTask, profile: string | undefined, reason?: string): Recipe | Impossible {
  const { id, status, assignee, blockCause, inHeldLane } = task;
  if (profile === undefined) return { why: 'A Hermes task can go only to a profile. Name one as the queue.' };
  if (/^(-|(none|null)$)/i.test(profile)) return { why: `Hermes would not take "${profile}" for a profile.` };
  const running = status === 'running';
  if (profile.toLowerCase() === assignee.toLowerCase())
    return running ? reclaim(task) : { why: `It is already assigned to ${assignee}.` };
  const tripped = blockCause === 'breaker';
  const effects = [
    tripped
      ? 'That resets its failure count, so it also releases the task.'
      : 'That resets its failure count.',
    ...(running ? [killsWorker] : []),
  ];
  const lane = inHeldLane ? heldPrefix + profile : profile || 'none';
  return {
    move: 'reassign',
    steps: [['reassign', id, lane, ...(running ? ['--reclaim'] : []), ...reasonFlag(reason)]],
    effect: effects.join(' '),
    opposite: { type: 'retarget', to: { queue: assignee } },
    lasting: tripped ? 'Its failure count stays at 0.' : running ? 'Its run stays ended.' : undefined,
  };
}
