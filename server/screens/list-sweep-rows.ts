import * as z from 'zod';
import { toSweep } from '../engine/sweep/pass';
import { page, PageRequest } from '../model/fields';
import { Sweep } from '../model/sweep';
import { allOf } from '../platform/database';
import { Prisma, type Sweep as Row } from '../platform/generated/client';
import { toPage } from '../platform/paging';
import { verb } from '../platform/verb';

const { sql } = Prisma;

const eventful = sql`(actor <> 'schedule' OR error IS NOT NULL OR jsonb_path_exists(counts, '$.* ? (@ > 0)'))`;

export const listSweepRows = verb({
  summary: 'List the passes of the sweep that changed something, failed or were asked for, newest first',
  allow: ['viewer'],
  input: PageRequest.extend({ quiet: z.boolean().default(false).describe('The other passes too') }),
  output: page(Sweep).extend({ last: Sweep.nullable(), intervalMs: z.int() }),
  async run({ db, settings }, { limit, cursor, quiet }) {
    const rows = await db.$queryRaw<Row[]>`
      SELECT * FROM sweep WHERE ${allOf(!quiet && eventful, cursor && sql`id < ${cursor}`)}
      ORDER BY id DESC LIMIT ${limit + 1}`;
    const last = await db.sweep.findFirst({ orderBy: { id: 'desc' } });
    return {
      ...toPage(rows.map(toSweep), limit),
      last: last && toSweep(last),
      intervalMs: settings.sweepIntervalMs,
    };
  },
});
