import { isActive, isAlive } from '../../model/daemon';
import { type Daemon, Prisma } from '../../platform/generated/client';

const { sql } = Prisma;

/** Whether `signal s` is this daemon's to take. One that has been replaced still hears of the tasks it holds. */
export function addressedTo(daemon: Daemon): Prisma.Sql {
  const addresses = [
    sql`s."toTaskId" = ANY(ARRAY(SELECT "taskId" FROM attempt WHERE "daemonId" = ${daemon.id} AND outcome IS NULL))`,
  ];
  if (isAlive(daemon))
    addresses.push(sql`s."toDaemonId" = ${daemon.id} OR s."toDaemonName" = ${daemon.name}`);
  if (isActive(daemon)) {
    // A busy holder may have passed the signal to an agent, which acknowledges it only when it ends.
    addresses.push(sql`s."toQueue" = ANY(${daemon.queues}::text[]) AND (s."holderId" = ${daemon.id}
      OR NOT EXISTS (SELECT FROM attempt WHERE "daemonId" = s."holderId" AND outcome IS NULL))`);
  }
  return sql`(${Prisma.join(addresses, ' OR ')})`;
}
