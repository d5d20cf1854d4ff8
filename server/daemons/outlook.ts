import type { Daemon } from '../platform/generated/client';
import type { Tx } from '../platform/transaction';
import { unexpired } from '../transitions/signal-rows';
import { addressedTo, openQueuesOf, readyFor } from './eligible';

export interface Outlook {
  /** When a back-off ends or a signal is offered again. No hint will tell of either. */
  dueAt: Date | null;
  holdsLease: boolean;
}

/** What a poll that found nothing needs to know before it sleeps. */
export async function outlook(tx: Tx, daemon: Daemon, wantsTasks: boolean): Promise<Outlook> {
  const queues = wantsTasks ? daemon : { ...daemon, queues: [] };
  const [row] = await tx.db.$queryRaw<[Outlook]>`
    SELECT least(
      (SELECT min(coalesce(t."notBefore", t."stateSince")) FROM task t
        WHERE ${readyFor(daemon)} AND t.queue = ANY(${openQueuesOf(queues)})),
      (SELECT min(coalesce(t."notBefore", t."stateSince")) FROM task t
        WHERE ${readyFor(daemon)} AND t.trial AND t.queue = ANY(${queues.queues}::text[])),
      (SELECT min(s."offerAt") FROM signal s WHERE s."endedAt" IS NULL AND ${addressedTo(daemon)} AND ${unexpired(tx)})
    ) AS "dueAt",
    EXISTS (SELECT FROM attempt WHERE "daemonId" = ${daemon.id} AND outcome IS NULL) AS "holdsLease"`;
  return row;
}
