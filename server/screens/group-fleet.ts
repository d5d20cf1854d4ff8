import * as z from 'zod';
import { active, alive, daemonFilter, inFleet } from '../engine/readers/daemon';
import { DaemonFilter } from '../model/daemon';
import { NumberedPageRequest, page } from '../model/fields';
import { Prisma } from '../platform/generated/client';
import { toNumberedPage } from '../platform/paging';
import { verb } from '../platform/verb';
import { TrackRecord, trackRecord } from './track-record';

const { sql } = Prisma;

const Group = TrackRecord.extend({
  value: z.string().nullable().describe('Null for the daemons that have none'),
  daemons: z.int(),
  active: z.int(),
  draining: z.int().describe('With those that are drained'),
  lost: z.int(),
  holding: z.int(),
});

const fields: Partial<Record<string, Prisma.Sql>> = { version: sql`d.version`, host: sql`d.host` };

export const groupFleet = verb({
  summary: 'Sum up the fleet by version, by host or by the values of a label',
  allow: ['viewer'],
  input: DaemonFilter.omit({ newest: true }).extend({
    ...NumberedPageRequest.shape,
    by: z.string().regex(/^(version|host|label:.+)$/s, 'Must be version, host or label:KEY'),
  }),
  output: page(Group),
  async run({ db, clock }, { by, limit, cursor = 0, ...filter }) {
    const now = clock.now();
    const count = (where: Prisma.Sql) => sql`count(*) FILTER (WHERE ${where})::int`;
    const groups = await db.$queryRaw<z.infer<typeof Group>[]>`
        SELECT ${fields[by] ?? sql`d.labels ->> ${by.slice('label:'.length)}::text`} AS value, count(*)::int AS daemons,
          ${count(active)} AS active, ${count(sql`${alive} AND d."drainingSince" IS NOT NULL`)} AS draining,
          ${count(daemonFilter({ state: 'lost' }))} AS lost,
          sum((SELECT count(*) FROM attempt WHERE "daemonId" = d.id AND outcome IS NULL))::int AS holding,
          sum(record.attempts)::int AS attempts, sum(record.failed)::int AS failed, sum(record.rejected)::int AS rejected
        FROM daemon d, LATERAL (${trackRecord(now)}) record
        WHERE ${daemonFilter({ ...filter, newest: true })} AND ${inFleet(now)}
        GROUP BY 1 ORDER BY 1 LIMIT ${limit + 1} OFFSET ${cursor}`;
    return toNumberedPage(groups, { limit, cursor });
  },
});
