import type { Outcome } from '../../model/attempt';
import { limits } from '../../model/limits';
import { clip } from '../../model/text';
import type { MirrorAttempt } from '../mirror';
import type { MirrorIds } from '../mirror-ids';
import { type Card, type CardRun, lastEvent } from './cards';
import { field, latest, parseJson, parseTime } from './values';

export const claimMs = 900_000;

const outcomes = new Map<string | null, Outcome>([
  ['completed', 'completed'],
  ['done', 'completed'],
  ['crashed', 'failed'],
  ['failed', 'failed'],
  ['spawn_failed', 'failed'],
  ['gave_up', 'failed'],
  ['timed_out', 'timed_out'],
  ['stale', 'lease_expired'],
  ['reclaimed', 'lease_expired'],
  ['blocked', 'blocked'],
  ['review_requested', 'blocked'],
]);

/** An attempt, with what is known of the process that made it. */
export interface RunRecord {
  attempt: MirrorAttempt;
  /** Null for the runs that Hermes records when a person ends a task that nobody had claimed. */
  worker: { id: string; lock: string | null; pid: string | null } | null;
}

export function runRecordsOf(card: Card, taskId: string, ids: MirrorIds): RunRecord[] {
  const runs = withOpenRun(card);
  return runs.map((run, index) => {
    const next = runs[index + 1];
    const open = !next && card.row.status === 'running';
    const claim = open ? card.row : undefined;
    const claimed = lastEvent(run, 'claimed');
    const status = run.outcome ?? run.status;
    const outcome = open ? null : outcomeOf(run);
    const endedAt = open ? null : (parseTime(run.ended_at) ?? run.events.at(-1)?.at ?? run.startedAt);
    const expiry = claim?.claim_expires ?? run.claim_expires ?? field(claimed?.payload, 'expires');
    const why = run.error ?? run.summary;
    const key = /^[1-9]\d{0,8}$/.test(run.key) ? Number(run.key) : run.key;

    const attempt: MirrorAttempt = {
      id: ids('attempt', run.startedAt, key),
      externalId: run.key,
      externalStatus: status,
      taskId,
      number: index + 1,
      queue: clip(run.profile ?? '', limits.nameLength),
      startedAt: run.startedAt,
      leaseMs: claimMs,
      leaseExpiresAt: parseTime(expiry) ?? new Date(run.startedAt.getTime() + claimMs),
      ...progressOf(run, open ? card : undefined),
      endedAt,
      outcome,
      error: why && outcome && outcome !== 'completed' ? clip(why, limits.errorLength) : null,
      result: outcome === 'completed' ? resultOf(run, next ? null : card.row.result) : null,
    };
    const lock = field(claimed?.payload, 'lock') ?? run.claim_lock ?? claim?.claim_lock ?? null;
    const pid = field(lastEvent(run, 'spawned')?.payload, 'pid') ?? run.worker_pid;
    const ran = lock !== null || endedAt === null || endedAt > run.startedAt;
    const worker = ran ? { id: ids('daemon', run.startedAt, key), lock, pid } : null;
    return { attempt: { ...attempt, daemonId: worker?.id }, worker };
  });
}

/** The earliest boards kept no runs, so a running task's open run is made from the claim in its own row. */
function withOpenRun(card: Card): CardRun[] {
  const last = card.runs.at(-1);
  if (card.row.status !== 'running' || (last && !last.outcome && !last.ended_at)) return card.runs;
  const { id, assignee, claim_lock, claim_expires, worker_pid, started_at } = card.row;
  const startedAt = lastEvent(card, 'claimed')?.at ?? parseTime(started_at) ?? card.createdAt;
  const unknown = { outcome: null, ended_at: null, last_heartbeat_at: null, summary: null, metadata: null };
  const claim = { claim_lock, claim_expires, worker_pid, started_at, profile: assignee, status: 'running' };
  const events = card.events.filter((event) => event.at >= startedAt);
  const key = `claim of ${card.id}`;
  return [
    ...card.runs,
    { ...unknown, ...claim, id, rowid: 0, task_id: id, error: null, key, startedAt, events },
  ];
}

function outcomeOf(run: CardRun): Outcome {
  if (field(lastEvent(run, 'reclaimed')?.payload, 'manual') === 'true') return 'revoked';
  return outcomes.get(run.outcome ?? run.status) ?? 'released';
}

/** A Hermes heartbeat is the agent's own call, so it counts as progress. Extending a claim does not. */
function progressOf(run: CardRun, openOn: Card | undefined) {
  const heartbeat = lastEvent(run, 'heartbeat');
  const progressAt = latest(
    run.startedAt,
    heartbeat?.at,
    parseTime(run.last_heartbeat_at),
    parseTime(openOn?.row.last_heartbeat_at ?? null),
    openOn?.comments.findLast(({ author }) => author === run.profile)?.at,
  );
  const note = field(heartbeat?.payload, 'note');
  return { progressAt: progressAt > run.startedAt ? progressAt : null, progressNote: note && clip(note) };
}

function resultOf({ summary, metadata }: CardRun, result: string | null) {
  const output = result ?? summary;
  return {
    output: output && clip(output, limits.proseLength),
    ...(result && summary && summary !== result && { summary: clip(summary, limits.proseLength) }),
    ...(metadata && { metadata: parseJson(metadata) }),
  };
}
