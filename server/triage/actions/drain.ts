import { lockAttempts } from '../../engine/transitions/attempt-rows';
import { endAttempts } from '../../engine/transitions/end-attempts';
import { duration, plural } from '../../model/text';
import { after } from '../../platform/clock';
import { type Daemon, Prisma } from '../../platform/generated/client';
import type { Tx } from '../../platform/transaction';
import { type Effect, type LockedDaemon, type Rule, sameTime, skip, timeOf } from './rule';

export type Drain = Pick<Daemon, 'drainingSince' | 'drainDeadlineAt' | 'drainReason' | 'drainRestart'>;

export const drainOf = ({ drainingSince, drainDeadlineAt, drainReason, drainRestart }: Drain): Drain => ({
  drainingSince: timeOf(drainingSince),
  drainDeadlineAt: timeOf(drainDeadlineAt),
  drainReason,
  drainRestart,
});

export async function setDrain(tx: Tx, daemon: Daemon, drain: Drain): Promise<void> {
  const data = { ...drainOf(drain), rowVersion: daemon.rowVersion + 1 };
  await tx.db.daemon.update({ where: { id: daemon.id }, data });
  Object.assign(daemon, data);
  tx.hint(`daemon:${daemon.name}`);
}

const daemon: Rule<LockedDaemon, { was: Drain; left: Drain }> = {
  whyNot({ supersededAt, stoppedAt, newest }, { deadlineMs, restart = false }) {
    if (restart && (supersededAt ?? stoppedAt)) return 'This generation has already ended.';
    const nothingNew = deadlineMs === undefined && restart === newest.drainRestart;
    return newest.drainingSince && nothingNew ? 'It is already being drained.' : undefined;
  },

  async apply(tx, daemons, { reason, deadlineMs, restart = false }) {
    const effects = [];
    for (const { newest } of daemons) {
      const was = drainOf(newest);
      const left = {
        drainingSince: was.drainingSince ?? tx.now,
        drainDeadlineAt: deadlineMs === undefined ? was.drainDeadlineAt : after(tx.now, deadlineMs),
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
      effects.push({ detail: describe(held.length, deadlineMs, restart), memo: { was, left } });
    }
    return effects;
  },

  async undo(tx, items) {
    const effects: Effect[] = [];
    for (const {
      row: { newest },
      memo: { was, left },
    } of items) {
      const untouched =
        sameTime(newest.drainingSince, left.drainingSince) && newest.drainReason === left.drainReason;
      if (untouched) await setDrain(tx, newest, was);
      const detail = was.drainingSince ? 'Draining as before.' : 'It takes work again.';
      effects.push(untouched ? { detail } : skip('That drain has ended or changed since.'));
    }
    return effects;
  },
};

function describe(holding: number, deadlineMs: number | undefined, restart: boolean): string {
  const then = restart ? 'exits' : 'idles';
  if (holding === 0) return `It holds nothing, and ${then}.`;
  const attempts = plural(holding, 'attempt');
  if (deadlineMs === 0) return `It loses ${attempts}, and ${then}.`;
  return `It finishes ${attempts}${deadlineMs ? ` within ${duration(deadlineMs)}` : ''}, and then ${then}.`;
}

export const drain = { daemon };
