import * as z from 'zod';
import { Artifact } from '../../model/artifact';
import { ById, items, page } from '../../model/fields';
import { limits } from '../../model/limits';
import { verb } from '../../platform/verb';
import { checkArtifactsReadable } from '../authorisation/readable-artifacts';
import { checkReadable } from '../authorisation/readable-attempt';
import { artifactsOfAttempt, artifactsOfTask } from '../readers/artifacts';

export const listTaskArtifacts = verb({
  summary:
    "List a task's artifacts: those that go with its result, or while it has none, the newest of each name",
  allow: ['viewer', 'daemon', 'attempt'],
  input: ById.extend({
    limit: z.coerce.number<number | string>().int().min(1).max(limits.artifacts).default(limits.artifacts),
    cursor: z.string().max(limits.artifactNameBytes).optional(),
  }),
  output: page(Artifact),
  async run(ctx, { id, limit, cursor }) {
    const readable = await checkArtifactsReadable(ctx, id);
    const found = await artifactsOfTask(ctx.db, id, { ...readable, after: cursor, limit: limit + 1 });
    const items = found.slice(0, limit);
    return { items, nextCursor: found.length > limit ? (items.at(-1)?.name ?? null) : null };
  },
});

export const listAttemptArtifacts = verb({
  summary: "List one attempt's artifacts",
  allow: ['viewer', 'daemon', 'attempt'],
  input: ById,
  output: items(Artifact),
  async run(ctx, { id }) {
    await checkReadable(ctx, id);
    return { items: await artifactsOfAttempt(ctx.db, id) };
  },
});
