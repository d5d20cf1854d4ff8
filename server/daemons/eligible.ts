import { isActive, isAlive } from '../model/daemon';
import { type Daemon, Prisma } from '../platform/generated/client';

const { sql } = Prisma;

/** `serves`, less the queue, as a condition on `task t`. It is written to match the index `task_claimable`. */
export const readyFor = (daemon: Daemon) =>
  sql`t.state = 'ready' AND t."sourceId" IS NULL AND coalesce(t."daemonName", ${daemon.name}) = ${daemon.name}`;

/** A daemon's queues that are not paused, as an array. */
export const openQueuesOf = (daemon: Daemon) => sql`ARRAY(
  SELECT unnest(${daemon.queues}::text[]) EXCEPT SELECT name FROM queue WHERE "pausedAt" IS NOT NULL)`;

/** Whether `signal s` is this daemon's to take. One that has been replaced still hears of the tasks it holds. */
export function addressedTo(daemon: Daemon): Prisma.Sql {
  const addresses = [
    sql`s."toTaskId" = ANY(ARRAY(SELECT "taskId" FROM attempt WHERE "daemonId" = ${daemon.id} AND outcome IS NULL))`,
  ];
  if (isAlive(daemon))
    addresses.push(sql`s."toDaemonId" = ${daemon.id} OR s."toDaemonName" = ${daemon.name}`);
  if (isActive(daemon)) addresses.push(sql`s."toQueue" = ANY(${daemon.queues}::text[])`);
  return sql`(${Prisma.join(addresses, ' OR ')})`;
}
