import type { Session } from '../../model/access';
import type { Principal } from '../../platform/context';
import type { Session as Row } from '../../platform/generated/client';

export const toSession = ({ hash, createdAt, expiresAt, ...row }: Row, caller: Principal): Session => ({
  ...row,
  current: row.id === caller.sessionId,
  createdAt: createdAt.toISOString(),
  expiresAt: expiresAt.toISOString(),
});
