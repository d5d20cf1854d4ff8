import type * as z from 'zod';
import type { NewBrief } from '../../model/brief';
import type { Principal } from '../../platform/context';
import type { Tx } from '../../platform/transaction';
import { createTasks } from './create-tasks';

/** Creates a brief with its tasks. `path` is the brief's place in the request, for error messages. */
export async function insertBrief(
  tx: Tx,
  principal: Principal,
  { title, body, tasks, ...caps }: z.output<typeof NewBrief>,
  { path = '', scheduleId }: { path?: string; scheduleId?: string } = {},
) {
  const briefId = tx.newId('brief');
  const revision = { number: 1, title, body, author: tx.actor, createdAt: tx.now };
  await tx.db.brief.create({
    data: {
      id: briefId,
      title,
      queues: principal.queues,
      ...caps,
      scheduleId,
      createdAt: tx.now,
      revisions: { create: revision },
    },
  });
  tx.record({ kind: 'brief.created', data: { title, revision: 1 } }, { briefId });
  const given = await createTasks(
    tx,
    principal,
    tasks.map((task) => ({ ...task, briefId })),
    (index) => `${path}tasks[${index}].`,
    { newBriefId: briefId },
  );
  return { id: briefId, tasks: given };
}
