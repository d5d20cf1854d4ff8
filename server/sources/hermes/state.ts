import type { BlockCause } from '../../model/task';
import { clip } from '../../model/text';
import { sha256 } from '../../platform/secrets';
import type { MirrorTask } from '../mirror';
import { type Card, lastEvent } from './cards';
import { isInHeldLane, type Lane } from './lanes';
import { withLogFault } from './log-fault';
import { field, latest, parseTime, parseWhole } from './values';

/** A task that is parked with a reason which begins like this is on one of our holds. */
export const holdMark = 'On hold (Signalbox)';

type State = Pick<MirrorTask, 'state' | 'stateSince' | 'blockCause' | 'blockReason' | 'blockedAt'>;

/** The kinds of event that do not change a task's status. */
const incidental = new Set([
  'commented',
  'edited',
  'heartbeat',
  'claim_extended',
  'respawn_guarded',
  'reclaim_deferred',
  'spawned',
  'reprioritized',
  'tip_scratch_workspace',
  'worker_registered',
]);

const statuses = ['triage', 'todo', 'scheduled', 'ready', 'running', 'blocked', 'review', 'done', 'archived'];
export const isKnownStatus = (status: string | null = null) => statuses.includes(status ?? '');

export const lastFailureOf = ({ row }: Card) => row.last_failure_error ?? row.last_spawn_error;
export const failuresOf = ({ row }: Card) => parseWhole(row.consecutive_failures ?? row.spawn_failures) ?? 0;

export const lastMove = ({ events }: Card) => events.findLast(({ kind }) => !incidental.has(kind));
const lastChange = (card: Card) => lastMove(card)?.at ?? card.createdAt;

/**
 * Hermes has no row versions. Ours is a hash of the task's state, so it can be worked out again from the
 * board.
 */
export function versionOf(card: Card): number {
  const { status, assignee } = card.row;
  return parseInt(sha256(JSON.stringify([status, assignee, lastMove(card)?.key])).slice(0, 7), 16);
}

export const finishedAt = (card: Card) =>
  parseTime(card.row.completed_at) ?? lastEvent(card, 'archived', 'completed')?.at ?? lastChange(card);

export const isFinished = ({ row }: Card) => row.status === 'done' || row.status === 'archived';

export const hasOpenParents = ({ parents }: Card) => !parents.every(isFinished);

export function stateOf(card: Card, { dispatched }: Lane, logFault?: string): State {
  const { status, completed_at } = card.row;
  const stateSince = lastChange(card);
  const block = (blockCause: BlockCause, reason: string, blockedAt = stateSince): State => ({
    state: 'blocked',
    stateSince: blockedAt,
    blockCause,
    blockReason: clip(reason),
    blockedAt,
  });
  const lastPayloadField = (kind: string, name: string) => field(lastEvent(card, kind)?.payload, name);

  if (isInHeldLane(card) && !isFinished(card) && status !== 'running') return block('hold', holdMark);
  switch (status) {
    case 'done':
    case 'archived':
      return {
        state: status === 'done' || completed_at ? 'done' : 'cancelled',
        stateSince: finishedAt(card),
      };
    case 'ready':
    case 'running':
      return { state: status, stateSince };
    case 'todo':
      // Its wait for the dispatcher begins only when its last parent finishes.
      return {
        state: 'waiting',
        stateSince: card.parents.every(isFinished)
          ? card.parents.reduce((since, parent) => latest(since, finishedAt(parent)), stateSince)
          : stateSince,
      };
    case 'blocked':
      // The next tick releases a tripped task whose failure count a new assignee has reset.
      if (
        lastMove(card)?.kind === 'assigned' &&
        failuresOf(card) === 0 &&
        lastEvent(card, 'gave_up', 'blocked')?.kind === 'gave_up'
      )
        return { state: 'waiting', stateSince };
      // A task that was created blocked is released with its last parent, like one in `todo`.
      if (hasOpenParents(card) && card.runs.length === 0 && !lastEvent(card, 'blocked', 'gave_up'))
        return { state: 'waiting', stateSince };
      return block(...blockOf(card, logFault));
    case 'triage': {
      const event = lastEvent(card, 'block_loop_detected', 'specified', 'claimed', 'promoted', 'status');
      if (event?.kind !== 'block_loop_detected') return block('hold', 'An idea in triage');
      return block(...questionOrHold(event.payload), event.at);
    }
    case 'scheduled': {
      const reason = lastPayloadField('scheduled', 'reason');
      return block('hold', reason?.startsWith(holdMark) ? reason : labelled('Scheduled', reason));
    }
    case 'review':
      if (dispatched) return { state: 'ready', stateSince };
      return block('hold', labelled('In review', lastPayloadField('review_requested', 'summary')));
    default:
      return block('hold', `Its status in Hermes is "${status ?? ''}"`);
  }
}

const labelled = (label: string, text: string | null) => (text ? `${label}: ${text}` : label);

function questionOrHold(payload: unknown): [BlockCause, string] {
  const reason = field(payload, 'reason') ?? 'No reason was given';
  return [reason.startsWith(holdMark) ? 'hold' : 'question', reason];
}

/** The row says only `blocked`. Whether someone asked or the breaker tripped is in the events. */
function blockOf(card: Card, logFault?: string): [BlockCause, string, Date?] {
  const event = lastEvent(card, 'blocked', 'unblocked', 'claimed');
  if (event?.kind === 'blocked') return [...questionOrHold(event.payload), event.at];

  const gaveUp = lastEvent(card, 'gave_up', 'spawn_auto_blocked');
  const error = field(gaveUp?.payload, 'error') ?? lastFailureOf(card)?.trim();
  if (gaveUp || error || failuresOf(card) > 0)
    return ['breaker', error ? withLogFault(error, logFault) : 'No error was recorded', gaveUp?.at];

  const run = card.runs.at(-1);
  if (run?.outcome === 'blocked') return questionOrHold({ reason: run.summary });
  return ['question', 'Blocked with no reason given, until a person unblocks it'];
}
