import { Heartbeat, HeartbeatAnswer } from '../model/daemon';
import { ById } from '../model/fields';
import { commit } from '../platform/commit';
import { idsOf } from '../platform/group';
import { verb } from '../platform/verb';
import { checkIn } from './check-in';

export const heartbeat = verb({
  summary: 'Show life, and renew the leases of the attempts named',
  allow: ['daemon'],
  input: ById.extend(Heartbeat.shape),
  output: HeartbeatAnswer,
  run: (ctx, { id, attemptIds }) =>
    commit(ctx, async (tx) => {
      const { orders } = await checkIn(tx, ctx.principal, id, 'heartbeat');
      if (attemptIds.length === 0) return { ...orders, abort: [] };

      const rows = await tx.db.$queryRaw<{ id: string }[]>`
        UPDATE attempt SET confirmed = true, "leaseExpiresAt" = ${tx.now}::timestamptz + "leaseMs" * interval '1 ms'
        WHERE id = ANY(ARRAY(
          SELECT id FROM attempt WHERE id = ANY(${attemptIds}::text[]) AND "daemonId" = ${id} AND outcome IS NULL
          ORDER BY "taskId" FOR NO KEY UPDATE))
        RETURNING id`;
      const renewed = new Set(idsOf(rows));
      return { ...orders, abort: attemptIds.filter((attemptId) => !renewed.has(attemptId)) };
    }),
});
