import * as z from 'zod';
import { ById, Ids } from '../../model/fields';
import { idsOf } from '../../platform/group';
import { verb } from '../../platform/verb';
import { ownDaemon } from '../transitions/daemon-rows';

export const listFinishedTasks = verb({
  summary: "Say which of these tasks, having run in a daemon's store, are finished and need no worktree",
  allow: ['daemon'],
  input: ById.extend({ taskIds: Ids }),
  output: z.object({ taskIds: z.array(z.string()) }),
  async run({ db, principal }, { id, taskIds }) {
    const { storeId } = ownDaemon(
      principal,
      id,
      (await db.daemon.findUnique({ where: { id } })) ?? undefined,
    );
    if (!storeId) return { taskIds: [] };
    const tasks = await db.task.findMany({
      where: {
        id: { in: taskIds },
        state: { in: ['done', 'cancelled'] },
        attempts: { some: { daemon: { storeId } } },
      },
      select: { id: true },
      orderBy: { id: 'asc' },
    });
    return { taskIds: idsOf(tasks) };
  },
});
