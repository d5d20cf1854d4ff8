import * as z from 'zod';
import { notFound } from '../../model/errors';
import { ById } from '../../model/fields';
import type { Context } from '../../platform/context';
import { verb } from '../../platform/verb';
import { isPerson } from '../authorisation/ownership';
import { checkReadable } from '../authorisation/readable-attempt';
import { mayReadTask } from '../authorisation/readable-task';

export const getResult = verb({
  summary:
    "Read an attempt's result. An attempt may read those of its dependencies and children, and a daemon those of what it submitted",
  allow: ['viewer', 'daemon', 'attempt'],
  input: ById,
  output: z.object({ result: z.unknown() }),
  async run(ctx, { id }) {
    if (!(await wasGiven(ctx, id)) && !(await wasAskedFor(ctx, id))) await checkReadable(ctx, id);
    const attempt = await ctx.db.attempt.findUnique({
      where: { id, outcome: 'completed' },
      select: { result: true },
    });
    if (!attempt) throw notFound('result of attempt', id);
    return attempt;
  },
});

async function wasGiven({ db, principal }: Context, attemptId: string): Promise<boolean> {
  if (isPerson(principal)) return false;
  const given = { path: ['dependencies'], array_contains: [{ attemptId }] };
  const own = principal.attempt ? { id: principal.id } : { daemon: { tokenId: principal.id } };
  return (await db.attempt.count({ where: { ...own, outcome: null, given }, take: 1 })) > 0;
}

async function wasAskedFor({ db, principal }: Context, id: string): Promise<boolean> {
  if (isPerson(principal)) return false;
  const attempt = await db.attempt.findUnique({ where: { id }, select: { taskId: true } });
  return attempt !== null && mayReadTask(db, principal, attempt.taskId);
}
