import { isActive, isAlive } from '../../model/daemon';
import { type Daemon, Prisma } from '../../platform/generated/client';

const { sql } = Prisma;

/**
 * A condition on `signal s`: this daemon may take it. A superseded daemon still gets the signals of the tasks it
 * runs.
 */
export function addressedTo(daemon: Daemon): Prisma.Sql {
  const addresses = [
    sql`s."toTaskId" = ANY(ARRAY(SELECT "taskId" FROM attempt WHERE "daemonId" = ${daemon.id} AND outcome IS NULL))`,
  ];
  if (isAlive(daemon))
    addresses.push(sql`s."toDaemonId" = ${daemon.id} OR s."toDaemonName" = ${daemon.name}`);
  if (isActive(daemon)) {
    // A queue's signal stays with a holder that is running an attempt, since an agent acknowledges only when it ends.
    addresses.push(sql`s."toQueue" = ANY(${daemon.queues}::text[]) AND (s."holderId" = ${daemon.id}
      OR NOT EXISTS (SELECT FROM attempt WHERE "daemonId" = s."holderId" AND outcome IS NULL))`);
  }
  return sql`(${Prisma.join(addresses, ' OR ')})`;
}
