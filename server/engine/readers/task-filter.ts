import type { TaskFilter } from '../../model/task';
import { wordsOf } from '../../model/text';
import { allOf, containing, containingInJson } from '../../platform/database';
import { Prisma } from '../../platform/generated/client';

const { sql } = Prisma;

/** A condition on `task t`. Lists and bulk actions share it, so an action takes what the list showed. */
export function taskFilter(filter: TaskFilter) {
  const { state, cause, queue, briefId, sourceId, review, questioned, q, words } = filter;
  return allOf(
    state && sql`t.state = ${state}::"TaskState"`,
    cause && sql`t.state = 'blocked' AND t."blockCause" = ${cause}::"BlockCause"`,
    queue !== undefined && sql`t.queue = ${queue}`,
    briefId && sql`t."briefId" = ${briefId}`,
    sourceId && sql`t."sourceId" = ${sourceId}`,
    review === 'none'
      ? sql`t.state = 'done' AND t.review IS NULL`
      : review && sql`t.review = ${review}::"Review"`,
    questioned !== undefined && sql`t.questioned = ${questioned}`,
    q?.trim() && mentions(q.trim()),
    ...wordsOf(words).map(mentions),
  );
}

function mentions(text: string) {
  const pattern = containing(text);
  return sql`(
    ${text} IN (t.id, t."externalId")
    OR t.title ILIKE ${pattern} OR t."lastError" ILIKE ${pattern} OR t."blockReason" ILIKE ${pattern}
    OR t."briefId" IN (
      SELECT b.id FROM brief b JOIN brief_revision r ON (r."briefId", r.number) = (b.id, b.revision)
      WHERE r.title ILIKE ${pattern} OR r.body ILIKE ${pattern})
    OR EXISTS (SELECT FROM attempt WHERE id = t."resultAttemptId" AND result::text ILIKE ${containingInJson(text)}))`;
}
