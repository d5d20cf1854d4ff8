import { clip } from '../../model/text';
import { type Card, type CardRun, lastEvent } from './cards';
import { isOutsideRun } from './lanes';
import { field, parseWhole } from './values';

/** The process of a running task, or of one that was parked while it ran. Times are in milliseconds. */
export type WorkerFacts = NonNullable<ReturnType<typeof workerOf>>;

export function workerOf(card: Card) {
  const { row } = card;
  const run = card.runs.findLast((run) => lastEvent(run, 'claimed'));
  // `schedule` erases the pid of a running task and kills nothing.
  if (!run || (row.status === 'running' ? run.outcome : run.outcome !== 'scheduled')) return undefined;
  const claim = lastEvent(run, 'claimed')?.payload;
  const sinceLife = run.events.slice(run.events.findLastIndex(({ kind }) => kind === 'heartbeat') + 1);
  const survived = sinceLife.filter(({ kind }) => kind === 'reclaim_deferred');
  return {
    host: field(claim, 'lock')?.replace(/:\d+$/, '') ?? null,
    pid: parseWhole(row.worker_pid ?? field(lastEvent(run, 'spawned')?.payload, 'pid')),
    outside: isOutsideRun(run) && row.worker_pid === null,
    reviewing: field(claim, 'source_status') === 'review',
    /** With no claim in its row, `reclaim` kills nothing. */
    unclaimed: row.claim_lock === null,
    survivedKills: survived.length,
    survivedSince: survived[0]?.at.getTime(),
    maxRuntimeMs: 1000 * (parseWhole(row.others?.max_runtime_seconds ?? null) ?? 0) || undefined,
    news: lastNews(card, run),
  };
}

/** Heartbeats are automatic, and prove no progress. A note or a comment that it has not made before does. */
function lastNews({ comments }: Card, run: CardRun) {
  const notes = run.events.flatMap(({ kind, payload, at }) => {
    const text = kind === 'heartbeat' && field(payload, 'note');
    return text ? { text, at } : [];
  });
  const remarks = comments
    .filter(({ author, at }) => author === run.profile && at >= run.startedAt)
    .map(({ body, at }) => ({ text: body, at }));
  const firstSaid = new Map<string, number>();
  for (const { text, at } of [...notes, ...remarks])
    if (!firstSaid.has(text)) firstSaid.set(text, at.getTime());
  const [text, at] = [...firstSaid].sort((a, b) => a[1] - b[1]).at(-1) ?? [];
  return text && at ? { text: clip(text), at } : undefined;
}
