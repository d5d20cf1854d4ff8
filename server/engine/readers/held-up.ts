import type { Db } from '../../platform/database';
import { Prisma } from '../../platform/generated/client';
import { groupBy } from '../../platform/group';
import { tasksBehind } from './waits-for';

/**
 * Loads what waits behind these tasks, at any remove. The function returned
 * counts the tasks behind any of them, each once.
 */
export async function heldUpBehind(db: Db, taskIds: string[]): Promise<(roots: string[]) => number> {
  const edges = await db.$queryRaw<{ ahead: string | null; id: string }[]>`
    WITH RECURSIVE edge (ahead, id) AS (
      SELECT NULL::text, unnest(${taskIds}::text[])
      UNION
      SELECT edge.id, next.id FROM edge, LATERAL (${tasksBehind(Prisma.sql`edge.id`)}) next
    )
    SELECT ahead, id FROM edge WHERE ahead IS NOT NULL`;
  const behind = groupBy(edges, (edge) => edge.ahead);

  return (roots) => {
    const reached = new Set(roots);
    const rootCount = reached.size;
    // A set's iterator also visits what is added meanwhile, so no depth can overflow the stack.
    for (const id of reached) for (const edge of behind.get(id) ?? []) reached.add(edge.id);
    return reached.size - rootCount;
  };
}
