import * as z from 'zod';
import { items } from '../../model/fields';
import { limits } from '../../model/limits';
import { SiblingTask, Task } from '../../model/task';
import { commit } from '../../platform/commit';
import { verb } from '../../platform/verb';
import { createTasks } from '../transitions/create-tasks';
import { requestKeyOf } from '../transitions/spawns';

export const createBatch = verb({
  summary: 'Create several tasks, all or none',
  allow: ['operator', 'daemon', 'attempt'],
  input: z.strictObject({ items: z.array(SiblingTask).max(limits.batchItems) }),
  output: items(Task),
  run: (ctx, batch) =>
    commit(ctx, async (tx) => ({
      items: await createTasks(tx, ctx.principal, batch.items, (index) => `items[${index}].`, {
        requestKey: requestKeyOf(ctx),
      }),
    })),
});
