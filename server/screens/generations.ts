import * as z from 'zod';
import { loadDaemons } from '../engine/readers/daemon';
import { amongLatestOf } from '../engine/readers/latest-attempts';
import { Outcome } from '../model/attempt';
import { Daemon } from '../model/daemon';
import { Time } from '../model/fields';
import type { Db } from '../platform/database';
import { Prisma } from '../platform/generated/client';
import { byId } from '../platform/group';

/** A daemon as a list shows it: with who spawned it, and the last thing that it did. */
export const Generation = Daemon.omit({ labels: true }).extend({
  parent: Daemon.pick({ id: true, name: true, generation: true }).nullable(),
  lastAttempt: z
    .object({
      taskId: z.string(),
      title: z.string(),
      outcome: Outcome.nullable(),
      error: z.string().nullable(),
    })
    .nullable()
    .describe('An open one, if it has any'),
  drainAtStop: z.object({ reason: z.string(), restart: z.boolean() }).nullable(),
  sourceName: z.string().nullable(),
  asOf: Time.nullable().describe('For a mirror that stands still, the time that its ages run up to'),
});
export type Generation = z.infer<typeof Generation>;

type Extras = Pick<Generation, 'id' | 'parent' | 'lastAttempt' | 'drainAtStop' | 'sourceName'> & {
  asOf: Date | null;
};

/** In the order asked for. */
export async function loadGenerations(db: Db, ids: string[]): Promise<Generation[]> {
  if (ids.length === 0) return [];
  const chosen = Prisma.sql`d.id = ANY(${ids}::text[])`;
  const daemons = byId(await loadDaemons(db, chosen, ids.length));
  const extras = byId(
    await db.$queryRaw<Extras[]>`
      SELECT d.id, d."drainAtStop", s.name AS "sourceName",
        CASE WHEN s.path IS NULL OR s.fault IS NOT NULL THEN s."asOf" END AS "asOf",
        (SELECT to_jsonb(p) FROM (SELECT id, name, generation FROM daemon WHERE id = d."parentId") p) AS parent,
        (SELECT to_jsonb(last) FROM (
          SELECT a."taskId", left(t.title, 200) AS title, a.outcome, left(a.error, 300) AS error
          FROM attempt a JOIN task t ON t.id = a."taskId"
          WHERE a.id = coalesce(
            (SELECT id FROM attempt WHERE "daemonId" = d.id AND outcome IS NULL ORDER BY "startedAt" LIMIT 1),
            (SELECT id FROM attempt WHERE "daemonId" = d.id AND ${amongLatestOf(Prisma.sql`d.id`)} ORDER BY id DESC LIMIT 1))
        ) last) AS "lastAttempt"
      FROM daemon d LEFT JOIN source s ON s.id = d."sourceId" WHERE ${chosen}`,
  );

  return ids.flatMap((id) => {
    const [daemon, extra] = [daemons.get(id), extras.get(id)];
    if (!daemon || !extra) return [];
    const { labels, ...light } = daemon;
    return { ...light, ...extra, asOf: extra.asOf?.toISOString() ?? null };
  });
}

/** An order for `daemon d`: what needs a person first, then our own by name, and last what has ended. */
export const byUrgency = Prisma.sql`
  d."stoppedAt" IS NOT NULL, d."sourceId" NULLS FIRST, d."stoppedAt" DESC,
  d."lostAt" IS NULL, d."drainingSince" IS NULL, d.name, d.generation DESC`;
