import * as z from 'zod';
import { active, loadDaemons } from '../engine/readers/daemon';
import { Daemon } from '../model/daemon';
import type { AnyAddress } from '../model/signal';
import { TaskState } from '../model/task';
import type { Db } from '../platform/database';
import { Prisma } from '../platform/generated/client';
import { byId } from '../platform/group';
import { nearestAmong } from '../model/nearest';

const name = z.string();
const suggestion = z.string().nullable().describe('The live name that it may be a misspelling of');

/** Who is at an address, and whether they can answer. */
export const Recipient = z.discriminatedUnion('kind', [
  Daemon.pick({ id: true, name: true, generation: true, state: true, lastSeenAt: true }).extend({
    kind: z.literal('daemon'),
  }),
  z.object({ kind: z.literal('task'), id: z.string(), name, state: TaskState }),
  z.object({ kind: z.literal('queue'), name, activeDaemons: z.int(), suggestion }),
  z.object({ kind: z.literal('people'), name }),
  z.object({ kind: z.literal('nobody'), name, suggestion }),
]);
export type Recipient = z.infer<typeof Recipient>;

export async function loadRecipients(
  db: Db,
  addresses: AnyAddress[],
): Promise<(to: AnyAddress) => Recipient> {
  const names = addresses.flatMap((to) => ('daemonName' in to ? to.daemonName : []));
  const ids = addresses.flatMap((to) => ('daemonId' in to ? to.daemonId : 'taskId' in to ? to.taskId : []));
  const daemons = await loadDaemons(
    db,
    Prisma.sql`d.id = ANY(${ids}::text[])
      OR (d.name = ANY(${names}::text[]) AND d."supersededAt" IS NULL AND d."sourceId" IS NULL)`,
    addresses.length,
  );
  const daemonAt = (to: { daemonId: string } | { daemonName: string }) =>
    daemons.find(({ id, name, supersededAt }) =>
      'daemonId' in to ? id === to.daemonId : name === to.daemonName && !supersededAt,
    );
  const tasks = byId(
    await db.task.findMany({ where: { id: { in: ids } }, select: { id: true, title: true, state: true } }),
  );
  const needsFleet = addresses.some(
    (to) => 'queue' in to || (!('people' in to || 'taskId' in to) && !daemonAt(to)),
  );
  const live = needsFleet
    ? await db.$queryRaw<{ name: string; queues: string[] }[]>`
        SELECT name, queues FROM daemon d WHERE ${active} AND d."sourceId" IS NULL ORDER BY name`
    : [];
  const served = live.flatMap(({ queues }) => queues);
  const nearestQueue = nearestAmong(new Set(served));
  const nearestDaemon = nearestAmong(live.map(({ name }) => name));

  return (to) => {
    if ('people' in to) return { kind: 'people', name: 'People' };
    if ('queue' in to) {
      const activeDaemons = served.filter((queue) => queue === to.queue).length;
      const suggestion = activeDaemons > 0 ? null : (nearestQueue(to.queue) ?? null);
      return { kind: 'queue', name: to.queue, activeDaemons, suggestion };
    }
    if ('taskId' in to) {
      const task = tasks.get(to.taskId);
      if (!task) return { kind: 'nobody', name: to.taskId, suggestion: null };
      return { kind: 'task', id: task.id, name: task.title, state: task.state };
    }
    const daemon = daemonAt(to);
    if (!daemon) {
      const wanted = 'daemonId' in to ? to.daemonId : to.daemonName;
      return { kind: 'nobody', name: wanted, suggestion: nearestDaemon(wanted) ?? null };
    }
    const { id, name, generation, state, lastSeenAt } = daemon;
    return { kind: 'daemon', id, name, generation, state, lastSeenAt };
  };
}
