import type { Alert, AlertMessage, MessageType } from '../../model/alert';
import { notFound } from '../../model/errors';
import type { Db } from '../../platform/database';
import type { Alert as Row, AlertMessage as MessageRow } from '../../platform/generated/client';

export async function findAlert(db: Db, id: string): Promise<Row> {
  const alert = await db.alert.findUnique({ where: { id } });
  if (!alert) throw notFound('alert', id);
  return alert;
}

/** Shortens a webhook's URL, which is a secret, to just enough to tell two on one host apart. */
export function shownUrl(url: string): string {
  const { origin, pathname, search } = new URL(url);
  const rest = pathname.slice(1) + search;
  return rest ? `${origin}/…${rest.length > 8 ? rest.slice(-4) : ''}` : origin;
}

export async function toAlert(db: Db, row: Row): Promise<Alert> {
  const { id, format, minSeverity } = row;
  const last = await db.alertMessage.findFirst({
    where: { alertId: id, tries: { gt: 0 } },
    orderBy: { id: 'desc' },
  });
  return {
    id,
    url: shownUrl(row.url),
    format,
    minSeverity,
    createdAt: row.createdAt.toISOString(),
    disabledAt: row.disabledAt?.toISOString() ?? null,
    pendingCount: await db.alertMessage.count({ where: { alertId: id, nextTryAt: { not: null } } }),
    lastMessage: last && toMessage(last),
  };
}

export const toMessage = ({ alertId, body, ...row }: MessageRow): AlertMessage => ({
  ...row,
  type: row.type as MessageType,
  state: row.deliveredAt ? 'delivered' : row.nextTryAt ? 'pending' : 'failed',
  createdAt: row.createdAt.toISOString(),
  nextTryAt: row.nextTryAt?.toISOString() ?? null,
  deliveredAt: row.deliveredAt?.toISOString() ?? null,
});
