import type { Finding } from '../../model/finding';
import type { Masker } from '../../model/masker';
import { before } from '../../platform/clock';
import type { Services } from '../../platform/context';
import { insertAll } from '../../platform/database';
import type { Alert } from '../../platform/generated/client';
import { storable } from '../../platform/storable';
import { transact, type Tx } from '../../platform/transaction';
import { currentDiagnosis, toFindings } from '../findings/current-diagnosis';
import type { Ranked } from '../findings/rank';
import { severityOf } from '../findings/to-finding';
import { compose, type News } from './compose';
import { isPausedByRestore } from './restore-pause';

/**
 * The most messages of each kind for one destination in one pass. The worst go first, and the rest in the next pass.
 */
const batchRows = 200;

/**
 * Compares the findings with what each destination has been told, and writes the difference to the outbox.
 * Every process tries, and a destination that another has compared within `intervalMs` is left alone.
 */
export async function compareFindings(services: Services, intervalMs: number): Promise<void> {
  const due = await services.db.alert.findMany({
    where: { disabledAt: null, comparedAt: { lte: before(services.clock.now(), 0.9 * intervalMs) } },
  });
  if (due.length === 0 || (await isPausedByRestore(services.db))) return;
  // An imported snapshot is history: its findings did not just open, and will never clear.
  const roots = (await currentDiagnosis(services)).roots.filter(
    ({ snapshot }) => snapshot.source?.path !== null,
  );

  for (const alert of due) {
    await transact(services, 'alerts', async (tx) => {
      // Goes ahead only if no other process has compared since our diagnosis began, so an older view never follows a
      // newer.
      const { count } = await tx.db.alert.updateMany({
        where: { id: alert.id, disabledAt: null, comparedAt: alert.comparedAt },
        data: { comparedAt: new Date(Math.max(tx.now.getTime(), alert.comparedAt.getTime() + 1)) },
      });
      if (count > 0) await compare(tx, alert, roots, services.masker);
    });
  }
}

/** A change is news only when two passes in a row agree on it, so that a flicker wakes nobody. */
async function compare(tx: Tx, alert: Alert, roots: Ranked[], { mask }: Masker): Promise<void> {
  const { db } = tx;
  const alertId = alert.id;
  const notices = await db.$queryRaw<{ key: string; told: boolean; missing: boolean }[]>`
    SELECT "findingKey" AS key, finding IS NOT NULL AS told, missing FROM alert_notice WHERE "alertId" = ${alertId}`;
  const noticeOf = new Map(notices.map((notice) => [notice.key, notice]));
  const open = new Set(roots.map(({ key }) => key));
  const severe = roots.filter((root) => alert.minSeverity === 'warning' || severityOf(root) === 'critical');

  const sighted = severe.filter(({ key }) => !noticeOf.has(key)).slice(0, batchRows);
  const opened = severe.filter(({ key }) => noticeOf.get(key)?.told === false);
  const confirmed = new Set(opened.map(({ key }) => key));
  const flickered = notices.filter(({ key, told }) => !told && !confirmed.has(key));
  const turned = notices.filter(({ key, told, missing }) => told && missing === open.has(key));
  const cleared = notices.filter(({ key, missing }) => missing && !open.has(key)).slice(0, batchRows);
  if (sighted.length + opened.length + flickered.length + turned.length + cleared.length === 0) return;

  const among = (some: { key: string }[]) => ({
    where: { alertId, findingKey: { in: some.map(({ key }) => key) } },
  });
  const findings = storable(await toFindings(db, opened), mask);
  const gone = (await db.alertNotice.findMany(among(cleared))).map(({ finding }) => finding as Finding);

  await db.alertNotice.deleteMany(among([...opened, ...flickered, ...cleared]));
  await insertAll(db, 'alert_notice', [
    ...sighted.map(({ key }) => ({ alertId, findingKey: key, finding: null, missing: false })),
    ...findings.map((finding) => ({ alertId, findingKey: finding.key, finding, missing: false })),
  ]);
  await db.$executeRaw`
    UPDATE alert_notice SET missing = NOT missing
    WHERE "alertId" = ${alertId} AND "findingKey" = ANY(${turned.map(({ key }) => key)}::text[])`;

  const news = [
    ...findings.map((finding): News => ({ type: 'finding.opened', finding })),
    ...storable(clearings(gone, roots), mask),
  ];
  await insertAll(
    db,
    'alert_message',
    news.map((item) => ({
      id: tx.newId('message'),
      ...compose(alert, item, tx.now, tx.settings.publicUrl),
      nextTryAt: tx.now,
    })),
  );
  if (news.length > 0) tx.hint('changed:alerts');
}

/**
 * A finding also ends when a wider one takes over its tasks. The message then says so, or it would read as all clear.
 */
function clearings(gone: Finding[], roots: Ranked[]): News[] {
  const rootOf = new Map(
    gone.length > 0 ? roots.flatMap((root) => root.tasks.map(({ id }) => [id, root] as const)) : [],
  );
  return gone.map((finding) => {
    const next = finding.taskIds.map((id) => rootOf.get(id)).find(Boolean);
    return {
      type: 'finding.cleared',
      finding,
      continuesAs: next ? { key: next.key, summary: next.summary } : null,
    };
  });
}
