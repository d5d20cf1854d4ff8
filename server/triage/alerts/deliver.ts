import { after } from '../../platform/clock';
import type { Services } from '../../platform/context';
import type { Alert, AlertMessage } from '../../platform/generated/client';
import { transact } from '../../platform/transaction';
import { shownUrl } from './alert-view';
import { post, type Posted, postTimeoutMs } from './post';
import { isPausedByRestore } from './restore-pause';

/** Quick at first, since an alert that is late is worth little. About a day in all. */
const retrySeconds = [2, 10, 30, 120, 300, 900, 3600, 3 * 3600, 8 * 3600, 12 * 3600];
/** If the process dies in mid-try, another takes the message after this long. */
const leaseMs = 2 * postTimeoutMs;

/** The destinations that may have something due. */
export async function dueAlerts({ db, clock }: Services): Promise<string[]> {
  const rows = await db.$queryRaw<{ alertId: string }[]>`
    SELECT DISTINCT "alertId" FROM alert_message WHERE "nextTryAt" <= ${clock.now()}::timestamptz`;
  if (rows.length === 0 || (await isPausedByRestore(db))) return [];
  return rows.map(({ alertId }) => alertId);
}

/** Sends what is due to one destination, oldest first, and stops at the first failure. */
export async function deliver(services: Services, alertId: string, stopping?: AbortSignal): Promise<void> {
  while (!stopping?.aborted) {
    const message = await takeNext(services, alertId);
    if (!message) return;
    const posted = await post(services.outbound, message, message, stopping);
    await record(services, message, posted);
    if (posted.error) return;
  }
}

type Taken = AlertMessage & Pick<Alert, 'url' | 'secret'>;

/** A message waits for the earlier ones about its finding, so that "cleared" never overtakes "opened". */
async function takeNext({ db, clock }: Services, alertId: string): Promise<Taken | undefined> {
  const now = clock.now();
  const [message] = await db.$queryRaw<Taken[]>`
    UPDATE alert_message taken SET tries = tries + 1, "nextTryAt" = ${after(now, leaseMs)}::timestamptz
    FROM alert
    WHERE alert.id = taken."alertId" AND ("quietUntil" > ${now}::timestamptz) IS NOT TRUE AND taken.id = (
      SELECT id FROM alert_message m
      WHERE "alertId" = ${alertId} AND "nextTryAt" <= ${now}::timestamptz AND NOT EXISTS (
        SELECT FROM alert_message earlier
        WHERE earlier."alertId" = m."alertId" AND earlier."findingKey" = m."findingKey"
          AND earlier."nextTryAt" IS NOT NULL AND earlier.id < m.id)
      ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
    RETURNING taken.*, url, secret`;
  return message;
}

async function record(services: Services, message: Taken, posted: Posted): Promise<void> {
  const { id, alertId, findingKey, tries, url } = message;
  const { error, gone, quietMs } = posted;
  const retryMs = error && !gone && 1000 * (retrySeconds[tries - 1] ?? 0);

  await transact(services, 'alerts', async ({ db, now, hint }) => {
    const destination = { where: { id: alertId } };
    if (quietMs) await db.alert.updateMany({ ...destination, data: { quietUntil: after(now, quietMs) } });
    if (gone) {
      await db.alert.updateMany({ ...destination, data: { disabledAt: now } });
      // Forgets what it was told, so that if it is enabled again it hears of every finding that is open then.
      await db.alertNotice.deleteMany({ where: { alertId } });
      await db.alertMessage.updateMany({
        where: { alertId, nextTryAt: { not: null } },
        data: { nextTryAt: null, error },
      });
    }
    // A failure counts only while this try holds the lease. A delivery counts whenever it happened.
    const { count } = await db.alertMessage.updateMany({
      where: error ? { id, tries, nextTryAt: { not: null } } : { id },
      data: {
        error,
        deliveredAt: error ? null : now,
        nextTryAt: retryMs ? after(now, Math.max(retryMs, quietMs ?? 0)) : null,
      },
    });
    // The announcement was given up on. Deleting its notice has the finding announced again if it is still open.
    if (count > 0 && error && !retryMs && message.type === 'finding.opened' && findingKey) {
      const later = await db.alertMessage.count({ where: { alertId, findingKey, id: { gt: id } } });
      if (later === 0) await db.alertNotice.deleteMany({ where: { alertId, findingKey } });
    }
    hint('changed:alerts');
  });

  const facts = { alertId, messageId: id, url: shownUrl(url), tries, error };
  if (!error) services.log.info(facts, 'An alert was delivered');
  else
    services.log.warn(facts, retryMs ? 'An alert failed, and will be tried again' : 'An alert was given up');
}
