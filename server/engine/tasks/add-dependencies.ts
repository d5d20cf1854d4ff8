import { invalid, Refusal } from '../../model/errors';
import { ById } from '../../model/fields';
import { limits } from '../../model/limits';
import { DependsOn, isFinished, Task } from '../../model/task';
import { plural } from '../../model/text';
import { commit } from '../../platform/commit';
import { verb } from '../../platform/verb';
import { checkTasks } from '../authorisation/ownership';
import { loadTask } from '../readers/task';
import { callingAttempt } from '../transitions/fence';
import { linkTasks, lockLinks } from '../transitions/link-tasks';
import { lockParents } from '../transitions/resolve-dependencies';
import { settleTasks } from '../transitions/settle-tasks';
import { lockTask, saveTasks } from '../transitions/task-rows';

export const addDependencies = verb({
  summary: 'Make a task wait for others. One that is running waits before its next attempt',
  allow: ['operator', 'daemon', 'attempt'],
  input: ById.extend({ dependsOn: DependsOn.min(1) }),
  output: Task,
  run: (ctx, { id, dependsOn }) =>
    commit(ctx, async (tx) => {
      await lockLinks(tx);
      await callingAttempt(tx, ctx.principal, 'add dependencies');
      const parents = await lockParents(tx, ctx.principal, dependsOn);
      const task = await lockTask(tx, id);
      await checkTasks(tx.db, ctx.principal, [id]);

      const unknown = dependsOn.find((parentId) => !parents.has(parentId));
      if (unknown) throw invalid('dependsOn', `There is no task ${unknown}`);
      await linkTasks(tx, id, [...parents.keys()]);
      if (isFinished(task))
        throw new Refusal('conflict', `Task ${id} is ${task.state}, and waits for nothing.`);
      if ((await tx.db.dependency.count({ where: { taskId: id } })) > limits.dependencies)
        throw invalid(
          'dependsOn',
          `A task has at most ${plural(limits.dependencies, 'dependency', 'dependencies')}`,
        );

      tx.record({ kind: 'task.linked', data: { dependsOn: [...parents.keys()] } }, { task });
      if (task.state !== 'running') await settleTasks(tx, [task]);
      await saveTasks(tx, [task]);
      return loadTask(tx.db, id);
    }),
});
