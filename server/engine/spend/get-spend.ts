import { SpendQuery, SpendReport, type Totals, toUsage } from '../../model/spend';
import { invalid } from '../../model/errors';
import { limits } from '../../model/limits';
import { allOf } from '../../platform/database';
import { Prisma } from '../../platform/generated/client';
import { byId, groupBy } from '../../platform/group';
import { firstIdAt } from '../../platform/ids';
import { snapshot } from '../../platform/transaction';
import { verb } from '../../platform/verb';
import { dayAt, dayOf, sums } from '../readers/usage';

const { sql } = Prisma;
const dayMs = 86_400_000;

type Waste = 'rolled_back' | 'failed';

/** The calls of one day and one group that were wasted in the same way, or not at all. */
interface Cell extends Totals {
  day: string;
  key: string | null;
  waste: Waste | null;
}

const keys = { queue: sql`s.queue`, model: sql`s.model`, brief: sql`s."briefId"` };

export const getSpend = verb({
  summary: 'Read what model calls cost, by day and by queue, model or brief, with the part that was wasted',
  allow: ['viewer'],
  input: SpendQuery,
  output: SpendReport,
  run: (ctx, { by, days: count, to = dayAt(ctx.clock.now()), queue, model, briefId }) =>
    snapshot(ctx, async (db) => {
      const endMs = Date.parse(to) + dayMs;
      if (endMs < count * dayMs) throw invalid('to', 'The days must begin in 1970 or later');
      const days = Array.from({ length: count }, (_, index) =>
        dayAt(new Date(endMs - (count - index) * dayMs)),
      );
      const [from = to] = days;

      const rows = await db.$queryRaw<{ cell: Cell }[]>`
        WITH RECURSIVE discarded AS (
          SELECT turn.id, turn."attemptId" FROM rollback r JOIN turn ON turn.id = r."turnId"
          WHERE r.id >= ${firstIdAt('rollback', new Date(from))}
          UNION
          SELECT child.id, child."attemptId" FROM discarded JOIN call ON call."turnId" = discarded.id
          JOIN turn child ON child."attemptId" = discarded."attemptId" AND child."parentCallId" = call.id)
        SELECT to_json(cell) AS cell FROM (
          SELECT ${dayOf(sql`s.at`)} AS day, ${keys[by]} AS key,
            CASE WHEN s."turnId" IN (SELECT id FROM discarded) THEN 'rolled_back'
              WHEN a.outcome IN ('failed', 'timed_out', 'lease_expired') THEN 'failed' END AS waste, ${sums}
          FROM spend s JOIN attempt a ON a.id = s."attemptId"
          WHERE ${allOf(
            sql`s.at >= ${new Date(from)}::timestamptz AND s.at <= ${new Date(endMs - 1)}::timestamptz`,
            queue && sql`s.queue = ${queue}`,
            model && sql`s.model = ${model}`,
            briefId && sql`s."briefId" = ${briefId}`,
          )}
          GROUP BY 1, 2, 3) cell`;
      const cells = rows.map(({ cell }) => cell);

      const ranked = [...groupBy(cells, ({ key }) => key ?? '')]
        .map(([key, cells]) => ({ key: key || null, cells, ...figuresOf(cells) }))
        .sort(
          (a, b) =>
            (b.usage.costUsd ?? 0) - (a.usage.costUsd ?? 0) || b.usage.inputTokens - a.usage.inputTokens,
        );
      const shown = ranked.slice(0, limits.spendGroups);
      const briefIds = [briefId, ...(by === 'brief' ? shown.map(({ key }) => key) : [])].filter((id) => !!id);
      const briefs = byId(await db.brief.findMany({ where: { id: { in: briefIds as string[] } } }));
      const byDay = groupBy(cells, ({ day }) => day);

      return {
        by,
        from,
        to,
        briefTitle: briefs.get(briefId ?? '')?.title ?? null,
        ...figuresOf(cells),
        rolledBack: sum(cells.filter(({ waste }) => waste === 'rolled_back')),
        failed: sum(cells.filter(({ waste }) => waste === 'failed')),
        days: days.map((day) => ({ day, ...figuresOf(byDay.get(day) ?? []) })),
        groupCount: ranked.length,
        groups: shown.map(({ cells, ...group }) => ({
          ...group,
          title: (by === 'brief' && briefs.get(group.key ?? '')?.title) || group.key,
          days: [...groupBy(cells, ({ day }) => day)]
            .map(([day, cells]) => ({ day, ...figuresOf(cells) }))
            .sort((a, b) => (a.day < b.day ? -1 : 1)),
        })),
      };
    }),
});

const sum = (cells: Cell[]) => toUsage(cells);
const figuresOf = (cells: Cell[]) => ({ usage: sum(cells), waste: sum(cells.filter(({ waste }) => waste)) });
