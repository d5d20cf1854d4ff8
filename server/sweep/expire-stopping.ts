import { Prisma } from '../platform/generated/client';
import { letGo } from '../transitions/let-go';
import type { Step } from './step';

/** Ends the wait for a daemon that never let go, so that its drain can finish. A claim does not wait for this. */
export const expireStopping: Step = {
  run: (tx) => letGo(tx, Prisma.sql`t."stoppingUntil" <= ${tx.now}::timestamptz`),
};
