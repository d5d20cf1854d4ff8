import * as z from 'zod';
import { Nothing } from '../../model/fields';
import { verb } from '../../platform/verb';
import { toolAtFault } from '../readers/rollback';

/** Only this many recent rollbacks are counted, so that a refresh costs the same however long the history is. */
const counted = 1000;

const Group = z.object({
  tool: z.string().nullable(),
  cause: z.string(),
  count: z.int(),
  recovered: z.int().describe('Those whose next turn committed'),
  falseDuplicates: z.int(),
});

export const countRollbacks = verb({
  summary: 'Count the latest turn rollbacks by tool and cause, commonest first',
  allow: ['viewer'],
  input: Nothing,
  output: z.object({ groups: z.array(Group), total: z.int(), latestOnly: z.boolean() }),
  async run({ db }) {
    const groups = await db.$queryRaw<z.infer<typeof Group>[]>`
      SELECT ${toolAtFault} AS tool, r.cause, count(*)::int,
        count(*) FILTER (WHERE next.state = 'committed')::int AS recovered,
        count(*) FILTER (WHERE r."falseDuplicate")::int AS "falseDuplicates"
      FROM (SELECT * FROM rollback WHERE kind = 'turn' ORDER BY id DESC LIMIT ${counted}) r
      JOIN turn t ON t.id = r."turnId"
      LEFT JOIN turn next ON (next."attemptId", next.scope, next.number) = (t."attemptId", t.scope, t.number + 1)
      GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2`;
    const total = groups.reduce((sum, { count }) => sum + count, 0);
    return { groups, total, latestOnly: total === counted };
  },
});
