import { Daemon, DaemonQuery } from '../model/daemon';
import { page } from '../model/fields';
import { jsonBytes } from '../model/text';
import { before } from '../platform/clock';
import { allOf } from '../platform/database';
import { Prisma } from '../platform/generated/client';
import { toPage } from '../platform/paging';
import { verb } from '../platform/verb';
import { daemonFilter, loadDaemons } from '../views/daemon';

const dayMs = 86_400_000;

export const listDaemons = verb({
  summary: 'List daemons, newest first. One lost for a day that holds nothing is listed only by name',
  allow: ['viewer'],
  input: DaemonQuery,
  output: page(Daemon),
  async run({ db, clock }, { limit, cursor, ...filter }) {
    const where = allOf(
      daemonFilter(filter),
      cursor && Prisma.sql`d.id < ${cursor}`,
      !filter.name && Prisma.sql`${forgotten(before(clock.now(), dayMs))} IS NOT TRUE`,
    );
    return toPage(await loadDaemons(db, where, limit + 1), limit, jsonBytes);
  },
});

const forgotten = (lostBefore: Date) => Prisma.sql`(
  d."lostAt" < ${lostBefore}::timestamptz AND d."sourceId" IS NULL AND d."supersededAt" IS NULL
  AND NOT EXISTS (SELECT FROM attempt WHERE "daemonId" = d.id AND outcome IS NULL)
  AND NOT EXISTS (SELECT FROM signal WHERE "endedAt" IS NULL AND ("toDaemonId" = d.id OR "toDaemonName" = d.name))
  AND d.name NOT IN (
    SELECT "daemonName" FROM task WHERE state IN ('waiting', 'ready', 'blocked') AND "daemonName" IS NOT NULL))`;
