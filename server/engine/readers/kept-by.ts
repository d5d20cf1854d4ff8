import { pokeKind } from '../../model/signal';
import { Prisma } from '../../platform/generated/client';
import { alive } from './daemon';

/** The name of the daemon that has `signal s`, and cannot act on it until it gets a task. Null if there is none. */
export const keptBy = Prisma.sql`(
  SELECT d.name FROM daemon d
  WHERE d.id = s."holderId" AND d."signalsWaitForTask" AND ${alive}
    AND s.state = 'delivered' AND s."toTaskId" IS NULL AND s.kind <> ${pokeKind}
    AND NOT EXISTS (SELECT FROM attempt WHERE "daemonId" = d.id AND outcome IS NULL))`;
