import { checkQueue } from '../../engine/authorisation/queue-limit';
import { sharedBriefs, sharedDaemonNames } from '../../engine/authorisation/shared';
import { addressOf } from '../../engine/readers/signal';
import { lockDaemonNames, lockDaemons } from '../../engine/transitions/daemon-rows';
import { lockQueues } from '../../engine/transitions/queue-rows';
import { aboutSignal, lockSignals } from '../../engine/transitions/signal-rows';
import { lockTasks, lockTasksWhere } from '../../engine/transitions/task-rows';
import type { Finding } from '../../model/finding';
import { limits } from '../../model/limits';
import { describeAddress } from '../../model/signal';
import type { TargetKind } from '../../model/target-kind';
import { clip } from '../../model/text';
import { type Brief, Prisma } from '../../platform/generated/client';
import { byId } from '../../platform/group';
import type { About, Tx } from '../../platform/transaction';
import { lockFindings } from '../history/store-findings';
import type { Rows } from './rule';

const { sql } = Prisma;

export interface Target<Row> {
  id: string;
  row: Row;
  label: string;
  version: number;
  sourceId?: string | null;
  /** The caller is a team, and another has a part in it. */
  isShared?: boolean;
  about: About;
}

const lockers: { [Kind in TargetKind]: (tx: Tx, ids: string[]) => Promise<Target<Rows[Kind]>[]> } = {
  task: async (tx, ids) =>
    (await lockTasks(tx, ids)).map((row) => {
      const { id, title, version, sourceId } = row;
      return { id, row, label: title, version, sourceId, about: { task: row } };
    }),

  async signal(tx, ids) {
    // An answer moves the task that asked, and tasks are locked before signals.
    const askers = byId(
      await lockTasksWhere(
        tx,
        sql`t.id = ANY(ARRAY(SELECT "fromTaskId" FROM signal WHERE id = ANY(${ids}::text[]) AND "toPeople"))`,
      ),
    );
    return (await lockSignals(tx, sql`s.id = ANY(${ids}::text[])`, { mirrored: true })).map((row) => {
      const asker = row.toPeople ? askers.get(row.fromTaskId ?? '') : undefined;
      const label = asker?.title ?? `“${row.kind}” to ${describeAddress(addressOf(row))}`;
      return {
        id: row.id,
        row,
        label,
        version: row.version,
        sourceId: row.sourceId,
        about: aboutSignal(row),
      };
    });
  },

  async daemon(tx, ids) {
    const asked = await tx.db.daemon.findMany({ where: { id: { in: ids } }, select: { name: true } });
    const names = asked.map(({ name }) => name);
    await lockDaemonNames(tx, names);
    const isNewest = sql`"supersededAt" IS NULL AND "sourceId" IS NULL`;
    const rows = await lockDaemons(
      tx,
      sql`id = ANY(${ids}::text[]) OR (name = ANY(${names}::text[]) AND ${isNewest})`,
    );
    const newestOf = new Map(
      rows.filter((row) => !row.supersededAt && !row.sourceId).map((row) => [row.name, row]),
    );
    const sick = await tx.db.sickness.findMany({ where: { name: { in: names } }, select: { name: true } });
    const shared = await sharedDaemonNames(tx, names);
    return rows.map((row) => {
      const { id, name, sourceId } = row;
      const newest = newestOf.get(name) ?? row;
      const about = { daemonId: newest.id };
      return {
        id,
        row: { ...row, newest, sick: sick.some((one) => one.name === name) },
        label: name,
        version: newest.rowVersion,
        sourceId,
        isShared: shared.includes(name),
        about,
      };
    });
  },

  async queue(tx, names) {
    for (const name of names) checkQueue(tx, 'queues', name);
    return (await lockQueues(tx, names)).map((row) => ({
      id: row.name,
      row,
      label: row.name,
      version: row.version,
      about: {},
    }));
  },

  async brief(tx, ids) {
    const rows = await tx.db.$queryRaw<Brief[]>`
      SELECT * FROM brief WHERE id = ANY(${ids}::text[]) ORDER BY id FOR NO KEY UPDATE`;
    const shared = await sharedBriefs(tx, ids);
    return rows.map((row) => {
      const { id, title, revision, sourceId } = row;
      return {
        id,
        row,
        label: title,
        version: revision,
        sourceId,
        isShared: shared.includes(id),
        about: { briefId: id },
      };
    });
  },

  // A finding is filed under no task or daemon, so an action on it appears in no trace.
  async finding(tx, keys) {
    await lockFindings(tx);
    const rows = await tx.db.finding.findMany({
      where: { key: { in: keys } },
      orderBy: { id: 'desc' },
      distinct: 'key',
    });
    return rows.map((row) => {
      const { key, contents, version } = row;
      return { id: key, row, label: (contents as Finding).summary, version, about: {} };
    });
  },
};

export async function lockTargets<Kind extends TargetKind>(
  tx: Tx,
  kind: Kind,
  ids: string[],
): Promise<Map<string, Target<Rows[Kind]>>> {
  const targets = await lockers[kind](tx, ids);
  return byId(targets.map((target) => ({ ...target, label: clip(target.label, limits.labelLength) })));
}
