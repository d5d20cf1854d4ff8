import type { AlertPause } from '../../model/alert';
import type { Db } from '../../platform/database';

export const isPausedByRestore = async (db: Db) => (await db.restorePause.count()) > 0;

export async function loadAlertPause(db: Db): Promise<AlertPause> {
  const row = await db.restorePause.findFirst();
  return {
    pause: row && {
      backupTakenAt: row.backupTakenAt.toISOString(),
      restoredAt: row.restoredAt.toISOString(),
      destinationCount: await db.alert.count({ where: { disabledAt: null } }),
      pendingCount: await db.alertMessage.count({ where: { nextTryAt: { not: null } } }),
      liveSourceCount: await db.source.count({ where: { path: { not: null } } }),
    },
  };
}
