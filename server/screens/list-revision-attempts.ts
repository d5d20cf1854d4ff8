import * as z from 'zod';
import { AttemptSummary } from '../model/attempt';
import { Id, page, PageRequest } from '../model/fields';
import { toPage } from '../platform/paging';
import { verb } from '../platform/verb';

const Row = AttemptSummary.pick({ id: true, taskId: true, number: true, outcome: true }).extend({
  title: z.string().describe('Of its task'),
});

export const listRevisionAttempts = verb({
  summary: 'List the attempts that were given one revision of a brief, newest first',
  allow: ['viewer'],
  input: PageRequest.extend({ id: Id, revision: z.int32() }),
  output: page(Row),
  async run({ db }, { id, revision, limit, cursor = null }) {
    const rows = await db.$queryRaw<z.infer<typeof Row>[]>`
      SELECT a.id, a."taskId", a.number, a.outcome::text, t.title FROM task t JOIN attempt a ON a."taskId" = t.id
      WHERE t."briefId" = ${id} AND (a.given ->> 'briefRevision')::int = ${revision}
        AND (a.id >= ${cursor}::text) IS NOT TRUE
      ORDER BY a.id DESC LIMIT ${limit + 1}`;
    return toPage(rows, limit);
  },
});
