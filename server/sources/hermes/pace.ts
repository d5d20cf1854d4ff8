import type { MirrorTask } from '../mirror';
import type { BoardFacts } from './facts';
import { noLoad } from './load';
import type { RunRecord } from './runs';
import { latest } from './values';

type Pace = Pick<BoardFacts, 'load' | 'outsideWorkers' | 'longestRunsMs'>;

/** What a board's history says about how its work moves. Findings see only the open tasks. */
export function paceOf(cards: { task: MirrorTask; runs: RunRecord[] }[], outside: string[]): Pace {
  const load = { ...noLoad };
  const seenAt = new Map(outside.map((name) => [name, 0]));
  const longestMs = new Map<string, number>();
  let lastStartedAt = new Date(0);

  for (const { task, runs } of cards)
    for (const { attempt, worker } of runs) {
      const { queue, startedAt, endedAt, progressAt, outcome } = attempt;
      if (!worker) continue;
      load.freedAt = Math.max(load.freedAt, endedAt?.getTime() ?? 0);
      if (startedAt >= lastStartedAt)
        [lastStartedAt, load.lastStartedCreatedAt] = [startedAt, task.createdAt.getTime()];
      const seen = seenAt.get(queue);
      const finishedAt = outcome === 'lease_expired' ? null : endedAt;
      if (seen !== undefined) seenAt.set(queue, Math.max(seen, +latest(startedAt, progressAt, finishedAt)));
      if (outcome === 'completed' && endedAt)
        longestMs.set(queue, Math.max(longestMs.get(queue) ?? 0, +endedAt - +startedAt));
    }
  return { load, outsideWorkers: [...seenAt], longestRunsMs: [...longestMs] };
}
