import { ById } from '../../model/fields';
import { WorkspaceFacts } from '../../model/workspace';
import { verb } from '../../platform/verb';
import { checkReadable } from '../authorisation/readable-attempt';
import { storeFields } from '../readers/workspace';

const whereabouts = { store: { select: storeFields }, branch: true, base: true, commit: true } as const;

export const getWorkspace = verb({
  summary: "Say where the branches of an attempt's task and of its dependencies are kept",
  allow: ['viewer', 'daemon', 'attempt'],
  input: ById,
  output: WorkspaceFacts,
  async run(ctx, { id }) {
    await checkReadable(ctx, id);
    const { taskId } = await ctx.db.attempt.findUniqueOrThrow({ where: { id }, select: { taskId: true } });
    const own = await ctx.db.workspace.findUnique({
      where: { taskId },
      select: { ...whereabouts, startOvers: true },
    });
    const dependencies = await ctx.db.workspace.findMany({
      where: { task: { dependents: { some: { taskId } } } },
      select: { ...whereabouts, task: { select: { id: true, title: true } } },
      orderBy: { taskId: 'asc' },
    });
    return {
      startOvers: own?.startOvers ?? 0,
      earlier: own?.store
        ? { store: own.store, branch: own.branch, base: own.base, commit: own.commit }
        : null,
      dependencies: dependencies.flatMap(({ task, store, branch, ...rest }) =>
        store && branch ? { ...task, ...rest, store, branch } : [],
      ),
    };
  },
});
