import * as z from 'zod';
import { Nothing } from '../model/fields';
import { Prisma } from '../platform/generated/client';
import { verb } from '../platform/verb';

const { sql } = Prisma;

const [readGenerations, offered] = [5000, 200];

const FleetValues = z.object({
  versions: z.array(z.string()),
  hosts: z.array(z.string()),
  labelKeys: z.array(z.string()),
});

export const listFleetValues = verb({
  summary: 'What filters can offer. A version that has been replaced is among them, since its results remain',
  allow: ['viewer'],
  input: Nothing,
  output: FleetValues,
  async run({ db }) {
    const latest = (value: Prisma.Sql) => sql`ARRAY(
      SELECT value FROM (SELECT id, ${value} AS value FROM known) given WHERE value IS NOT NULL
      GROUP BY value ORDER BY max(id) DESC LIMIT ${offered})`;
    const [values] = await db.$queryRaw<[z.infer<typeof FleetValues>]>`
      WITH known AS (
        SELECT id, version, host, labels FROM daemon WHERE "supersededAt" IS NULL AND "stoppedAt" IS NULL
        UNION ALL (SELECT id, version, host, labels FROM daemon ORDER BY id DESC LIMIT ${readGenerations}))
      SELECT ${latest(sql`version`)} AS versions, ${latest(sql`host`)} AS hosts, ${latest(sql`jsonb_object_keys(labels)`)} AS "labelKeys"`;
    return { ...values, hosts: values.hosts.sort(), labelKeys: values.labelKeys.sort() };
  },
});
