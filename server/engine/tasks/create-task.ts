import { NewTask, Task } from '../../model/task';
import { commit } from '../../platform/commit';
import { verb } from '../../platform/verb';
import { createTasks } from '../transitions/create-tasks';

export const createTask = verb({
  summary: 'Create a task',
  allow: ['operator', 'daemon', 'attempt'],
  input: NewTask,
  output: Task,
  run: (ctx, request) =>
    commit(ctx, async (tx) => (await createTasks(tx, ctx.principal, [request], () => ''))[0] as Task),
});
