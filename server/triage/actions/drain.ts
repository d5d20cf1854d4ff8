import { lockAttempts } from '../../engine/transitions/attempt-rows';
import { endAttempts } from '../../engine/transitions/end-attempts';
import { unfinishedStates } from '../../model/task';
import { duration, plural } from '../../model/text';
import { after } from '../../platform/clock';
import { type Daemon, Prisma } from '../../platform/generated/client';
import type { Tx } from '../../platform/transaction';
import { type ActionInput, type Effect, type LockedDaemon, type Rule, skip, timeOf } from './rule';

export type Drain = Pick<
  Daemon,
  'drainingSince' | 'drainDeadlineAt' | 'drainUntil' | 'drainReason' | 'drainRestart'
>;

export const noDrain: Drain = {
  drainingSince: null,
  drainDeadlineAt: null,
  drainUntil: null,
  drainReason: null,
  drainRestart: false,
};

/** The drain fields of a daemon's row or of stored undo data, where times are strings and `drainUntil` may be absent. */
export const drainOf = ({
  drainingSince,
  drainDeadlineAt,
  drainUntil = null,
  drainReason,
  drainRestart,
}: Drain): Drain => ({
  drainingSince: timeOf(drainingSince),
  drainDeadlineAt: timeOf(drainDeadlineAt),
  drainUntil: timeOf(drainUntil),
  drainReason,
  drainRestart,
});

const sameDrain = (a: Drain, b: Drain) => JSON.stringify(drainOf(a)) === JSON.stringify(drainOf(b));

export async function setDrain(tx: Tx, daemon: Daemon, drain: Drain): Promise<void> {
  const data = { ...drainOf(drain), rowVersion: daemon.rowVersion + 1 };
  await tx.db.daemon.update({ where: { id: daemon.id }, data });
  Object.assign(daemon, data);
  tx.hint(`daemon:${daemon.name}`);
}

/** The generations whose attempts a drain covers. */
const covered = ({ id, name }: Daemon, { drainRestart }: Drain) =>
  drainRestart ? { id } : { name, sourceId: null };

/**
 * Brings back a drain that an action at `at` ended or changed. Its deadline stays away if it would revoke work at once,
 * or work that was claimed while it did not apply.
 */
export async function restoreDrain(tx: Tx, daemon: Daemon, drain: Drain, at: Date): Promise<Effect> {
  const held = await tx.db.attempt.findMany({
    where: { outcome: null, daemon: covered(daemon, drain) },
    select: { startedAt: true },
  });
  const claimedSince = held.filter(({ startedAt }) => startedAt > at).length;
  const deadlineAt = timeOf(drain.drainDeadlineAt);
  const lifted = deadlineAt && held.length > 0 && (claimedSince > 0 || deadlineAt <= tx.now);
  await setDrain(tx, daemon, lifted ? { ...drain, drainDeadlineAt: null } : drain);
  return {
    detail: 'Draining again.',
    differences: [
      ...(claimedSince > 0
        ? [`It finishes ${plural(claimedSince, 'attempt')} that it claimed meanwhile.`]
        : []),
      ...(lifted ? ['The deadline is not brought back, since it would revoke what is running.'] : []),
    ],
  };
}

/** A drain belongs to a name, so of several generations of one name only the first is acted on. */
export function whyNotTwice(daemons: LockedDaemon[]) {
  const firstOf = new Map(daemons.toReversed().map((daemon) => [daemon.newest, daemon]));
  return (daemon: LockedDaemon) =>
    firstOf.get(daemon.newest) === daemon ? undefined : 'Another generation of its name is a target too.';
}

export const takesWorkAgain = ({ stoppedAt, lostAt }: Daemon) =>
  stoppedAt
    ? 'It has stopped, and its next generation takes work.'
    : `It takes work again${lostAt ? ' if it returns' : ''}.`;

const daemon: Rule<LockedDaemon, { was: Drain; left: Drain }> = {
  whyNot({ supersededAt, stoppedAt, newest }, { deadlineMs, forMs, restart = false }) {
    if (restart && (supersededAt ?? stoppedAt)) return 'This generation has already ended.';
    const untimed = deadlineMs === undefined && !newest.drainDeadlineAt && !forMs && !newest.drainUntil;
    const nothingNew = untimed && restart === newest.drainRestart;
    return newest.drainingSince && nothingNew ? 'It is already being drained.' : undefined;
  },
  whyNotAmong: whyNotTwice,

  async apply(tx, daemons, request) {
    const { reason, deadlineMs, forMs, restart = false } = request;
    const effects = [];
    for (const { newest } of daemons) {
      const was = drainOf(newest);
      const left = {
        drainingSince: was.drainingSince ?? tx.now,
        drainDeadlineAt: deadlineMs === undefined ? null : after(tx.now, deadlineMs),
        drainUntil: forMs ? after(tx.now, forMs) : null,
        drainReason: reason,
        drainRestart: restart,
      };
      await setDrain(tx, newest, left);
      const holder = restart ? Prisma.sql`d.id = ${newest.id}` : Prisma.sql`d.name = ${newest.name}`;
      const held = await lockAttempts(tx, Prisma.sql`a.outcome IS NULL AND ${holder}`);
      if (deadlineMs === 0) {
        const error = `${tx.actor} drained its daemon: ${reason}`;
        await endAttempts(
          tx,
          held.map((attempt) => ({ attempt, outcome: 'revoked', error })),
        );
      }
      const pinned = await tx.db.task.count({
        where: { daemonName: newest.name, sourceId: null, state: { in: restingStates } },
      });
      const sentences = [
        newest.host && `On ${newest.host}.`,
        describe(newest, held.length, request),
        was.drainDeadlineAt && deadlineMs === undefined && 'Its earlier deadline is lifted.',
        forMs
          ? `The drain ends by itself in ${duration(forMs)}.`
          : was.drainUntil && 'It no longer ends by itself.',
        pinned > 0 && `It is the only daemon for ${plural(pinned, 'pinned task')}, which will wait.`,
      ];
      effects.push({ detail: sentences.filter(Boolean).join(' '), memo: { was, left } });
    }
    return effects;
  },

  async undo(tx, items, at) {
    const effects: Effect[] = [];
    for (const { row, memo } of items) effects.push(await undoDrain(tx, row.newest, memo.was, memo.left, at));
    return effects;
  },
};

const restingStates = unfinishedStates.filter((state) => state !== 'running');

async function undoDrain(tx: Tx, daemon: Daemon, was: Drain, left: Drain, at: Date): Promise<Effect> {
  if (!sameDrain(daemon, left)) return skip('That drain has ended or changed since.');
  if (left.drainRestart && daemon.stoppedAt) return skip('It has already exited for its restart.');
  const deadlineAt = timeOf(left.drainDeadlineAt);
  const revoked = deadlineAt
    ? await tx.db.attempt.count({
        where: { daemon: covered(daemon, left), outcome: 'revoked', endedAt: { gte: deadlineAt } },
      })
    : 0;
  const lost = revoked > 0 ? [`It does not get back ${plural(revoked, 'revoked attempt')}.`] : [];
  if (!was.drainingSince) {
    await setDrain(tx, daemon, was);
    return { detail: takesWorkAgain(daemon), differences: lost };
  }
  const { detail, differences = [] } = await restoreDrain(tx, daemon, was, at);
  return { detail, differences: [...differences, ...lost] };
}

function describe({ stoppedAt }: Daemon, holding: number, { deadlineMs, restart }: ActionInput): string {
  const then = restart ? 'exits' : 'idles';
  if (holding === 0)
    return stoppedAt
      ? 'It has stopped, and its next generation starts drained.'
      : `It holds nothing, and ${then}.`;
  const attempts = plural(holding, 'attempt');
  if (deadlineMs === 0) return `It loses ${attempts}, and ${then}.`;
  return `It finishes ${attempts}${deadlineMs ? ` within ${duration(deadlineMs)}` : ''}, and then ${then}.`;
}

export const drain = { daemon };
