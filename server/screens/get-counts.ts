import * as z from 'zod';
import { alive } from '../engine/readers/daemon';
import { inTeamQueues } from '../engine/readers/team-queues';
import { Nothing, Time } from '../model/fields';
import { allOf } from '../platform/database';
import { Prisma } from '../platform/generated/client';
import { boundedCount } from '../platform/paging';
import { queryAfresh } from '../platform/plans';
import { outageMs } from '../platform/settings';
import { verb } from '../platform/verb';

const { sql } = Prisma;

const Counts = z.object({
  blockedTasks: z.int(),
  openSignals: z.int(),
  staleSignals: z.int(),
  liveDaemons: z.int(),
  unreviewed: z.int(),
  untouched: z.boolean().describe('No task, daemon or source has ever been here'),
});

export const getCounts = verb({
  summary: "The numbers on the console's rail and status line",
  allow: ['viewer'],
  input: Nothing,
  output: Counts.extend({ sweep: z.object({ at: Time, overdueAfterMs: z.int() }).nullable() }),
  async run(ctx) {
    const ofTeam = await inTeamQueues(ctx);
    const tasks = (where: Prisma.Sql) => sql`task t WHERE ${allOf(where, ofTeam)}`;
    // The order keeps the planner to the index `task_to_review`. Otherwise it reads reviewed tasks in the hope of others.
    const unreviewed = sql`${tasks(sql`state = 'done' AND review IS NULL AND "sourceId" IS NULL`)} ORDER BY "stateSince" DESC`;
    const [{ sweptAt, ...counts }] = await queryAfresh<[z.infer<typeof Counts> & { sweptAt: Date | null }]>(
      ctx.db,
      sql`SELECT ${boundedCount(tasks(sql`state = 'blocked'`))} AS "blockedTasks", ${boundedCount(unreviewed)} AS unreviewed,
        ${boundedCount(sql`signal WHERE "endedAt" IS NULL`)} AS "openSignals",
        ${boundedCount(sql`signal WHERE "endedAt" IS NULL AND stale`)} AS "staleSignals",
        ${boundedCount(sql`daemon d WHERE ${alive} AND d."sourceId" IS NULL`)} AS "liveDaemons",
        (SELECT "startedAt" FROM sweep ORDER BY id DESC LIMIT 1) AS "sweptAt",
        NOT (EXISTS (SELECT FROM daemon) OR EXISTS (SELECT FROM source) OR EXISTS (SELECT FROM ${tasks(sql`true`)})) AS untouched`,
    );
    return {
      ...counts,
      sweep: sweptAt && { at: sweptAt.toISOString(), overdueAfterMs: outageMs(ctx.settings) },
    };
  },
});
