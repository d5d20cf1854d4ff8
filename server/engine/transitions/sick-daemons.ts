import { clipError } from '../../model/fault-line';
import { limits } from '../../model/limits';
import { anyFault, deathFault, type FaultAttribution, attributeFault } from '../../model/sickness';
import { after } from '../../platform/clock';
import { type Daemon, Prisma, type Sickness } from '../../platform/generated/client';
import { idsOf } from '../../platform/group';
import type { Tx } from '../../platform/transaction';
import { failsRepeatedly, loadDaemonHistories } from '../readers/daemon-history';
import type { LockedAttempt } from './attempt-rows';
import { ofDaemon } from './daemon-rows';
import { excuseAttempts } from './excuse-attempts';

const { sql } = Prisma;

export interface Failed {
  attempt: LockedAttempt;
  fault: string;
}

const reasonToExcuse = (name: string) => `The fault was that of ${name}, on which other work fails too.`;

/**
 * Stops claims by the daemons that these failures in one queue belong to, and excuses the tasks. The caller holds the
 * queue's lock. `streak` is the queue breaker's fault and count. Answers whether the streak is explained by sick
 * daemons, so that the queue should go on.
 */
export async function findSickDaemons(
  tx: Tx,
  queue: string,
  failures: Failed[],
  streak: { fault: string | null; count: number; limit: number },
): Promise<boolean> {
  const known = await tx.db.sickness.findMany({ where: { queue } });
  const names = [...new Set(failures.map(({ attempt }) => attempt.daemon.name))];
  const isAboutToPause = streak.limit > 0 && streak.count >= streak.limit;
  // A first failure after a success is the common case, and proves nothing unless it is one of many.
  if (known.length === 0 && streak.count < 5 && !failures.some(({ fault }) => fault === deathFault))
    if (!(await failsRepeatedly(tx.db, queue, names))) return false;

  const daemons = await loadDaemonHistories(tx.db, queue, tx.now);
  let explained = false;
  for (const fault of [...new Set(failures.map((failure) => failure.fault)), anyFault]) {
    const isStreak = fault === streak.fault;
    const { allAlike, sick, unexplained, cleared } = attributeFault(
      daemons,
      fault,
      isStreak && isAboutToPause,
    );
    const held = known.filter((row) => row.fault === fault);
    // Blame moves from the sick daemons to the queue only when a healthy daemon fails alike, and not when the healthy
    // ones have merely left.
    const onSound = names.some((name) => !held.some((row) => row.name === name));
    if (allAlike && onSound && held.length > 0) {
      await endSickness(tx, sql`s.queue = ${queue} AND s.fault = ${fault}`, 'The other daemons fail alike.');
      continue;
    }
    if (held.some(({ name }) => cleared.includes(name))) {
      const where = sql`s.queue = ${queue} AND s.fault = ${fault} AND s.name = ANY(${cleared}::text[])`;
      await endSickness(tx, where, 'Its tasks fail alike on other daemons.');
      continue;
    }
    for (const { attempt } of failures.filter((failure) => fault === anyFault || failure.fault === fault))
      if (held.some(({ name }) => name === attempt.daemon.name))
        await excuseAttempts(tx, [attempt.id], reasonToExcuse(attempt.daemon.name));

    const added = await markSick(tx, queue, fault, sick, known);
    if (isStreak) explained = held.length + added > 0 && unexplained < streak.limit;
  }
  return explained;
}

async function markSick(
  tx: Tx,
  queue: string,
  fault: string,
  sick: FaultAttribution['sick'],
  known: Sickness[],
) {
  // A daemon that was let back in has had all its failures excused, and is not judged on those again.
  const fresh = sick.filter(
    ({ daemon, runs }) =>
      runs.some(({ excused }) => !excused) && !known.some(({ name }) => name === daemon.name),
  );
  for (const { daemon, runs } of fresh) {
    const { name } = daemon;
    const last = await tx.db.attempt.findUniqueOrThrow({
      where: { id: runs[0]?.id ?? '' },
      select: { error: true, daemon: { select: { id: true, name: true, generation: true } } },
    });
    const error = clipError(last.error ?? '');
    const taskCount = new Set(runs.map(({ taskId }) => taskId)).size;
    const data = {
      name,
      queue,
      fault,
      error,
      taskCount,
      since: tx.now,
      probeAt: after(tx.now, limits.probeMs),
    };
    known.push(await tx.db.sickness.create({ data }));
    if (last.daemon)
      tx.record(
        { kind: 'daemon.sick', data: { ...ofDaemon(last.daemon), queue, error, taskCount } },
        { daemonId: last.daemon.id, actor: 'signalbox' },
      );
    await excuseAttempts(tx, idsOf(runs), reasonToExcuse(name));
    tx.hint(`daemon:${name}`);
    tx.hint(`queue:${queue}`);
  }
  return fresh.length;
}

/** Lets daemons claim again. `where` is a condition on `sickness s`. */
export async function endSickness(tx: Tx, where: Prisma.Sql, reason: string): Promise<Sickness[]> {
  const ended = await tx.db.$queryRaw<(Sickness & Pick<Daemon, 'id' | 'generation'>)[]>`
    WITH ended AS (
      DELETE FROM sickness s USING daemon d
      WHERE ${where} AND d.name = s.name AND d."supersededAt" IS NULL AND d."sourceId" IS NULL
      RETURNING s.*, d.id, d.generation)
    SELECT * FROM ended ORDER BY name, queue`;
  return ended.map(({ id, generation, ...row }) => {
    const { name, queue } = row;
    tx.record(
      { kind: 'daemon.recovered', data: { name, generation, queue, reason } },
      { daemonId: id, actor: 'signalbox' },
    );
    tx.hint(`daemon:${name}`);
    return row;
  });
}

/** A sick daemon is well again once it has completed a task that it claimed since. */
export async function noteRecoveries(tx: Tx, completed: LockedAttempt[]): Promise<void> {
  const ids = idsOf(completed.filter(({ daemon }) => daemon.sick));
  if (ids.length === 0) return;
  await endSickness(
    tx,
    sql`EXISTS (
      SELECT FROM attempt a JOIN daemon ran ON ran.id = a."daemonId"
      WHERE a.id = ANY(${ids}::text[]) AND ran.name = s.name AND a.queue = s.queue AND a."startedAt" >= s.since)`,
    'It has completed a task.',
  );
}

/**
 * A new generation on another host or version starts afresh. One that is merely restarted is tried with a task at once,
 * unless restarting is what it keeps doing.
 */
export async function reviewSickness(tx: Tx, predecessor: Daemon, successor: Daemon): Promise<void> {
  const { name, host, version, queues } = successor;
  const moved = host !== predecessor.host || version !== predecessor.version;
  await endSickness(
    tx,
    sql`s.name = ${name} AND (${moved} OR s.queue <> ALL(${queues}::text[]))`,
    'It has started with another host, version or queue.',
  );
  await tx.db.sickness.updateMany({ where: { name, fault: { not: deathFault } }, data: { probeAt: tx.now } });
}
