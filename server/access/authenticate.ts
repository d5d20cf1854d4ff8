import { Refusal } from '../model/errors';
import type { Principal, Services } from '../platform/context';
import type { Prisma, Token } from '../platform/generated/client';
import { attemptIdOf, sha256 } from '../platform/secrets';
import { adminToken, possibleHashes } from './admin-token';

export interface Credential {
  kind: 'token' | 'session';
  secret: string;
}

export const authenticate = (services: Services, { kind, secret }: Credential) =>
  (kind === 'token' ? authenticateToken : authenticateSession)(services, secret);

const principalOf = (
  { id, name, role, queues }: Pick<Token, 'id' | 'name' | 'role' | 'queues'>,
  secret: string,
): Principal => ({
  id,
  actor: name,
  standing: role,
  queues,
  secret,
});

export async function authenticateToken({ db, settings }: Services, secret: string): Promise<Principal> {
  const hash = sha256(secret);
  if (hash === sha256(settings.adminToken)) return principalOf(adminToken, secret);

  const id = attemptIdOf(secret);
  if (id) {
    const attempt = await db.attempt.findUnique({
      where: { id, tokenHash: hash },
      select: {
        outcome: true,
        task: { select: { id: true, briefId: true } },
        daemon: {
          select: { name: true, generation: true, token: { select: { queues: true, revokedAt: true } } },
        },
      },
    });
    if (attempt?.daemon && !attempt.daemon.token?.revokedAt) {
      const { daemon, task, outcome } = attempt;
      return {
        id,
        actor: `${daemon.name} #${daemon.generation}`,
        standing: 'attempt',
        queues: daemon.token?.queues ?? [],
        secret,
        attempt: { id, taskId: task.id, briefId: task.briefId, open: outcome === null },
      };
    }
  } else {
    const token = await db.token.findUnique({ where: { hash, revokedAt: null } });
    if (token) return principalOf(token, secret);
  }
  throw new Refusal('unauthenticated', 'The token is unknown or has been revoked.');
}

async function authenticateSession({ db, clock, settings }: Services, secret: string): Promise<Principal> {
  const session = await db.session.findFirst({
    where: { hash: { in: possibleHashes(settings, secret) }, ...liveSession(clock.now()) },
  });
  if (!session) throw new Refusal('unauthenticated', 'The session has ended. Sign in again.');
  const { id, tokenId, name, role } = session;
  return { ...principalOf({ id: tokenId ?? id, name, role, queues: [] }, secret), sessionId: id };
}

export const liveSession = (now: Date): Prisma.SessionWhereInput => ({
  expiresAt: { gt: now },
  OR: [{ tokenId: null }, { token: { revokedAt: null } }],
});
