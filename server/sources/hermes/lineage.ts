import { limits } from '../../model/limits';
import { clip } from '../../model/text';
import type { MirrorDaemon } from '../mirror';
import type { MirrorIds } from '../mirror-ids';
import type { RunRecord } from './runs';
import { latest } from './values';

/** Each dispatcher process is a parent, and each one-shot worker is a generation of its profile's name. */
export function lineageOf(runs: RunRecord[], ids: MirrorIds): MirrorDaemon[] {
  const daemons: MirrorDaemon[] = [];
  const newest = new Map<string, MirrorDaemon>();
  const dispatchers = new Map<string, MirrorDaemon>();

  function add(fields: Omit<MirrorDaemon, 'generation'>, succeedsAt: (last: MirrorDaemon) => Date | null) {
    const last = newest.get(fields.name);
    if (last) last.supersededAt = succeedsAt(last);
    const daemon = { ...fields, generation: (last?.generation ?? 0) + 1, predecessorId: last?.id };
    newest.set(daemon.name, daemon);
    daemons.push(daemon);
    return daemon;
  }

  function dispatcherOf(lock: string, at: Date): MirrorDaemon {
    const host = clip(lock.replace(/:\d+$/, ''), limits.nameLength);
    const fields = { externalId: lock, name: `dispatcher@${host}`, host, queues: [] };
    const dispatcher =
      dispatchers.get(lock) ??
      add(
        { ...fields, id: ids('daemon', at, `dispatcher ${lock}`), createdAt: at, lastSeenAt: at },
        () => at,
      );
    dispatcher.lastSeenAt = at;
    dispatchers.set(lock, dispatcher);
    return dispatcher;
  }

  for (const { attempt, worker } of runs.toSorted((a, b) => (a.attempt.id < b.attempt.id ? -1 : 1))) {
    if (!worker) continue;
    const { startedAt, endedAt, queue } = attempt;
    const parent = worker.lock === null ? undefined : dispatcherOf(worker.lock, startedAt);
    add(
      {
        id: worker.id,
        externalId: worker.pid ? `pid ${worker.pid}` : `run ${attempt.externalId}`,
        name: queue || 'worker',
        queues: queue ? [queue] : [],
        parentId: parent?.id,
        host: parent?.host,
        createdAt: startedAt,
        lastSeenAt: latest(startedAt, attempt.progressAt, endedAt),
        stoppedAt: endedAt,
      },
      // A profile's workers run side by side, and one that is still running has not been replaced.
      (last) => (last.stoppedAt ? latest(last.stoppedAt, startedAt) : null),
    );
  }
  return daemons;
}
