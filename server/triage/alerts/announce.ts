import type { Finding } from '../../model/finding';
import type { Successor } from '../../model/finding-history';
import { insertAll } from '../../platform/database';
import type { Alert } from '../../platform/generated/client';
import type { Tx } from '../../platform/transaction';
import { agreeingPasses } from '../history/store-findings';
import { compose, type News } from './compose';
import { isPausedByRestore } from './restore-pause';

/**
 * The most messages of each kind for one destination in one pass. The worst go first, and the rest in the next pass.
 */
const batchRows = 200;

/** Compares the stored findings with what each destination has been told, and writes the difference to the outbox. */
export async function announceFindings(tx: Tx): Promise<void> {
  // The lock keeps a destination from being removed or disabled under its new messages.
  const alerts = await tx.db.$queryRaw<
    Alert[]
  >`SELECT * FROM alert WHERE "disabledAt" IS NULL ORDER BY id FOR SHARE`;
  if (alerts.length === 0 || (await isPausedByRestore(tx.db))) return;
  for (const alert of alerts) {
    const news = [...(await opened(tx, alert)), ...(await cleared(tx, alert))];
    await insertAll(
      tx.db,
      'alert_message',
      news.map((item) => ({
        id: tx.newId('message'),
        ...compose(alert, item, tx.now, tx.settings.publicUrl),
        nextTryAt: tx.now,
      })),
    );
    if (news.length > 0) tx.hint('changed:alerts');
  }
}

async function opened({ db }: Tx, { id, minSeverity }: Alert): Promise<News[]> {
  const rows = await db.$queryRaw<{ finding: Finding }[]>`
    INSERT INTO alert_notice ("alertId", "findingKey", finding)
    SELECT ${id}, key, contents FROM finding f
    WHERE "clearedAt" IS NULL
      AND CASE WHEN ${minSeverity === 'critical'} THEN "criticalSightings" ELSE sightings END >= ${agreeingPasses}
      AND NOT EXISTS (SELECT FROM alert_notice WHERE "alertId" = ${id} AND "findingKey" = f.key)
    ORDER BY stopped DESC, f.id LIMIT ${batchRows}
    RETURNING finding`;
  return rows.map(({ finding }) => ({ type: 'finding.opened', finding }));
}

/**
 * A finding also ends when a wider one takes over its tasks. The message then says so, or it would read as all clear.
 */
async function cleared({ db }: Tx, { id }: Alert): Promise<News[]> {
  const rows = await db.$queryRaw<{ finding: Finding; continuesAs: Successor | null }[]>`
    DELETE FROM alert_notice told WHERE "alertId" = ${id} AND "findingKey" IN (
      SELECT "findingKey" FROM alert_notice n
      WHERE "alertId" = ${id} AND NOT EXISTS (SELECT FROM finding WHERE key = n."findingKey" AND "clearedAt" IS NULL)
      LIMIT ${batchRows})
    RETURNING finding, (SELECT "continuesAs" FROM finding WHERE key = told."findingKey" ORDER BY id DESC LIMIT 1) AS "continuesAs"`;
  return rows.map((row) => ({ type: 'finding.cleared', ...row }));
}
