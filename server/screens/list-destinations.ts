import * as z from 'zod';
import { active } from '../engine/readers/daemon';
import { SearchText } from '../model/fields';
import { limits } from '../model/limits';
import { containing } from '../platform/database';
import { Prisma } from '../platform/generated/client';
import { verb } from '../platform/verb';

const { sql } = Prisma;

const Destinations = z.object({
  queues: z.array(z.object({ name: z.string(), daemons: z.int() })),
  daemons: z.array(z.object({ name: z.string(), queues: z.array(z.string()) })),
  omittedCount: z.int().describe('The queues and daemons that match, and are not listed'),
});

export const listDestinations = verb({
  summary: 'The first active daemons and served queues whose names hold a text. An exact match comes first',
  allow: ['viewer'],
  input: z.strictObject({ q: SearchText.default('') }),
  output: Destinations,
  async run({ db }, { q }) {
    const first = (rows: Prisma.Sql) => sql`(
      SELECT coalesce(json_agg(found), '[]') FROM (SELECT * FROM ${rows} ORDER BY name <> ${q}, name LIMIT ${limits.pageItems}) found)`;
    const [{ total, ...found }] = await db.$queryRaw<
      [Omit<z.infer<typeof Destinations>, 'omittedCount'> & { total: number }]
    >`
      WITH live AS (SELECT name, queues FROM daemon d WHERE ${active} AND d."sourceId" IS NULL),
        named AS (SELECT * FROM live WHERE name ILIKE ${containing(q)}),
        served AS (
          SELECT queue AS name, count(*) AS daemons FROM live, unnest(queues) queue WHERE queue ILIKE ${containing(q)} GROUP BY 1)
      SELECT ${first(sql`served`)} AS queues, ${first(sql`named`)} AS daemons,
        ((SELECT count(*) FROM served) + (SELECT count(*) FROM named))::int AS total`;
    return { ...found, omittedCount: total - found.queues.length - found.daemons.length };
  },
});
