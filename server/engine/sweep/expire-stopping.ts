import { Prisma } from '../../platform/generated/client';
import type { Step } from '../../platform/sweep-step';
import { letGo } from '../transitions/let-go';

/** Ends the wait for a daemon that never let go, so that its drain can finish. A claim does not wait for this. */
export const expireStopping: Step = {
  run: (tx) => letGo(tx, Prisma.sql`t."stoppingUntil" <= ${tx.now}::timestamptz`),
};
