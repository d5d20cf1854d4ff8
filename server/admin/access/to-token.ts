import type { Token } from '../../model/access';
import type { Token as TokenRow } from '../../platform/generated/client';

export const toToken = ({ id, name, role, queues, createdAt, revokedAt }: TokenRow): Token => ({
  id,
  name,
  role,
  queues,
  createdAt: createdAt.toISOString(),
  revokedAt: revokedAt?.toISOString() ?? null,
});
