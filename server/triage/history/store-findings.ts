import { Refusal } from '../../model/errors';
import type { Finding } from '../../model/finding';
import { Masker } from '../../model/masker';
import { before } from '../../platform/clock';
import { insertAll, lockNames, writeBack } from '../../platform/database';
import type { Finding as Row } from '../../platform/generated/client';
import { byId, idsOf } from '../../platform/group';
import { storable } from '../../platform/storable';
import type { Tx } from '../../platform/transaction';
import { toFindings } from '../findings/current-diagnosis';
import { findRoot, memberIdsOf } from '../findings/members';
import { rank, type Ranked, stoppedBy } from '../findings/rank';
import { severityOf } from '../findings/to-finding';
import { actionsOn } from './actions-on';
import { loadLastingSnoozes, wakeFindings } from './attention';
import { loadParkings, noteUnparked } from './parking';

/** A change counts only when this many passes in a row agree on it, so that a flicker wakes nobody. */
export const agreeingPasses = 2;

/** The most findings whose contents one pass writes. The worst go first, and the rest in the next pass. */
const batchRows = 500;
const keptMembers = 1000;
/** A finding that goes within this long of an action is taken to have been fixed by it. */
const fixMs = 60_000;

type Open = Omit<Row, 'contents' | 'memberIds' | 'continuesAs' | 'fixedById'>;

/** Taken by whatever changes a stored finding, since a finding that is not stored yet has no row to lock. */
export const lockFindings = (tx: Tx) => lockNames(tx.db, ['findings']);

/** An imported snapshot is history: its findings did not just open, and will never clear. */
export const isStorable = ({ snapshot }: Pick<Ranked, 'snapshot'>) => snapshot.source?.path !== null;

/**
 * Whether a finding is open now. If so it has a row, which is at least as bad as the finding is: Triage shows a finding
 * some seconds before a pass stores it, and a person may act at once.
 */
export async function ensureStored(tx: Tx, key: string): Promise<boolean> {
  const found = await findRoot(tx, key);
  const [root] = rank(found ? [found] : []);
  if (!root) return false;
  if (!isStorable(root))
    throw new Refusal(
      'conflict',
      'This finding is from an imported snapshot, which has no alerts or history.',
    );

  await lockFindings(tx);
  const row = await tx.db.finding.findFirst({
    where: { key, clearedAt: null },
    omit: { contents: true, memberIds: true },
  });
  if (!row) {
    const { mask } = new Masker([tx.settings.adminToken, ...tx.settings.secrets]);
    await writeFound(tx, [root], new Map(), tx.now, mask);
    tx.hint('changed:findings');
  } else if (
    stoppedBy(root) > row.stopped ||
    (severityOf(root) === 'critical' && row.severity !== 'critical')
  ) {
    // Resetting `storedAt` makes the next pass rewrite the finding's contents.
    const data = { severity: severityOf(root), stopped: stoppedBy(root), storedAt: new Date(0) };
    await tx.db.finding.updateMany({ where: { id: row.id }, data });
  }
  return true;
}

/** Brings the stored findings up to date with a diagnosis. `seenAt` is when that began. */
export async function storeFindings(tx: Tx, roots: Ranked[], seenAt: Date, { mask }: Masker): Promise<void> {
  await lockFindings(tx);
  const open = await tx.db.finding.findMany({
    where: { clearedAt: null },
    omit: { contents: true, memberIds: true, continuesAs: true, fixedById: true },
  });
  const rowOf = new Map(open.map((row) => [row.key, row]));
  const found = new Set(roots.map(({ key }) => key));
  const gone = open.filter(({ key }) => !found.has(key));

  const written = await writeFound(tx, roots, rowOf, seenAt, mask);
  await noteMissing(
    tx,
    gone.filter(({ missingSince }) => !missingSince),
    roots,
    seenAt,
    mask,
  );
  const cleared = gone.filter(({ missingSince }) => missingSince);
  if (cleared.length > 0)
    await tx.db
      .$executeRaw`UPDATE finding SET "clearedAt" = "missingSince" WHERE id = ANY(${idsOf(cleared)}::text[])`;
  await wakeFindings(tx);
  await noteUnparked(tx);
  if (written + cleared.length > 0) tx.hint('changed:findings');
}

/** A summary's ages change all the time, so one that is otherwise the same is written ever more seldom. */
function isOutdated(row: Open | undefined, root: Ranked, now: Date): boolean {
  if (!row?.storedAt || row.sightings < agreeingPasses) return true;
  const severity = severityOf(root);
  if (row.severity !== severity || row.stopped !== stoppedBy(root)) return true;
  if (severity === 'critical' && row.criticalSightings < agreeingPasses) return true;
  return +now - +row.storedAt > Math.max(60_000, (+now - +row.openedAt) / 10);
}

async function writeFound(
  tx: Tx,
  roots: Ranked[],
  rowOf: Map<string, Open>,
  seenAt: Date,
  mask: Masker['mask'],
) {
  const outdated = roots.filter((root) => isOutdated(rowOf.get(root.key), root, seenAt)).slice(0, batchRows);
  if (outdated.length === 0) return 0;
  const findings = storable(await toFindings(tx.db, outdated), mask);
  const earlier = byId(
    await tx.db.finding.findMany({
      where: { id: { in: outdated.flatMap(({ key }) => rowOf.get(key)?.id ?? []) } },
      select: { id: true, memberIds: true },
    }),
  );

  const oneMore = (count = 0) => Math.min(count + 1, agreeingPasses);
  const rows = outdated.map((root, index) => {
    const [row, severity, stopped] = [rowOf.get(root.key), severityOf(root), stoppedBy(root)];
    const { task, ...others } = memberIdsOf(root);
    const members = [
      Object.values(others).flat(),
      idsOf(root.tasks),
      task,
      earlier.get(row?.id ?? '')?.memberIds ?? [],
    ];
    return {
      id: row?.id ?? tx.newId('finding'),
      key: root.key,
      cause: root.cause,
      severity,
      contents: findings[index],
      storedAt: seenAt,
      stopped,
      peak: Math.max(stopped, row?.peak ?? 0),
      memberIds: [...new Set(members.flat())].slice(0, keptMembers),
      openedAt: row?.openedAt ?? seenAt,
      sightings: oneMore(row?.sightings),
      criticalSightings: severity === 'critical' ? oneMore(row?.criticalSightings) : 0,
      missingSince: null,
      parked: null,
    };
  });
  const added = rows.filter(({ id }) => !earlier.has(id));
  const snoozeOf = await loadLastingSnoozes(
    tx.db,
    added.map(({ key }) => key),
    tx.now,
  );
  await insertAll(
    tx.db,
    'finding',
    added.map((row) => ({ ...row, ...snoozeOf(row.key) })),
  );
  await writeBack(
    tx.db,
    'finding',
    [
      'severity',
      'contents',
      'storedAt',
      'stopped',
      'peak',
      'memberIds',
      'sightings',
      'criticalSightings',
      'missingSince',
      'parked',
    ],
    rows.filter(({ id }) => earlier.has(id)),
  );
  return rows.length;
}

/** Notes how these findings ended, while that can still be told: by which action, by passing their tasks to another, or by having them parked. */
async function noteMissing(tx: Tx, gone: Open[], roots: Ranked[], seenAt: Date, mask: Masker['mask']) {
  if (gone.length === 0) return;
  const fixes = await actionsOn(tx.db, gone, before(seenAt, fixMs), tx.now, 1, false);
  const fixOf = new Map(fixes.map((action) => [action.findingId, action]));
  const rootOf = new Map(roots.flatMap((root) => root.tasks.map(({ id }) => [id, root] as const)));
  const contentsOf = byId(
    await tx.db.$queryRaw<({ id: string } & Pick<Finding, 'taskIds'>)[]>`
      SELECT id, contents -> 'taskIds' AS "taskIds" FROM finding WHERE id = ANY(${idsOf(gone)}::text[])`,
  );

  const parkingOf = await loadParkings(tx.db, idsOf(gone));

  const rows = [];
  for (const { id, key, cause, storedAt } of gone) {
    const next = contentsOf
      .get(id)
      ?.taskIds.map((taskId) => rootOf.get(taskId))
      .find(Boolean);
    // An earlier version may have given the same trouble another key. Whoever heard of it then need not hear again.
    if (!storedAt && next?.cause === cause) await passNotices(tx, key, next.key);
    const fix = next ? undefined : fixOf.get(id);
    rows.push({
      id,
      missingSince: fix && fix.createdAt > seenAt ? fix.createdAt : seenAt,
      sightings: 0,
      criticalSightings: 0,
      fixedById: fix?.id,
      continuesAs: next && storable({ key: next.key, summary: next.summary }, mask),
      parked: next ? undefined : parkingOf.get(id),
    });
  }
  await writeBack(
    tx.db,
    'finding',
    ['missingSince', 'sightings', 'criticalSightings', 'fixedById', 'continuesAs', 'parked'],
    rows,
  );
}

const passNotices = (tx: Tx, fromKey: string, toKey: string) => tx.db.$executeRaw`
  UPDATE alert_notice n SET "findingKey" = ${toKey}
  WHERE "findingKey" = ${fromKey} AND NOT EXISTS (SELECT FROM alert_notice WHERE "alertId" = n."alertId" AND "findingKey" = ${toKey})`;
