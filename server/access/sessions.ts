import { satisfies } from '../model/access';
import { Refusal } from '../model/errors';
import { after } from '../platform/clock';
import type { Services } from '../platform/context';
import { newSecret, sha256 } from '../platform/secrets';
import { transact, type Tx } from '../platform/transaction';
import { authenticateToken } from './authenticate';

const dayMs = 86_400_000;
const linkLifeMs = dayMs;
export const sessionLifeMs = 30 * dayMs;

export const signInLinkPath = '/sign-in/link';

export async function createSignInLink(tx: Tx, tokenId: string): Promise<string> {
  const code = newSecret();
  await tx.db.signInLink.create({
    data: { hash: sha256(code), tokenId, expiresAt: after(tx.now, linkLifeMs) },
  });
  return `${tx.settings.publicUrl}${signInLinkPath}?code=${code}`;
}

/** Uses up the link, and answers with the secret of a new session. */
export function signInWithLink(services: Services, code: string): Promise<string> {
  return transact(services, 'sign-in', async (tx) => {
    const [link] = await tx.db.$queryRaw<{ tokenId: string }[]>`
      DELETE FROM sign_in_link WHERE hash = ${sha256(code)} AND "expiresAt" > ${tx.now} RETURNING "tokenId"`;
    if (!link) throw new Refusal('unauthenticated', 'This sign-in link has been used, or has expired.');
    return createSession(tx, link.tokenId);
  });
}

export async function signInWithToken(services: Services, token: string): Promise<string> {
  const { id, standing, actor } = await authenticateToken(services, token);
  if (!satisfies(standing, 'viewer'))
    throw new Refusal('forbidden', "That token is a daemon's. The console needs a person's.");
  return transact(services, actor, (tx) => createSession(tx, id));
}

export async function signOut({ db }: Services, session: string): Promise<void> {
  await db.session.deleteMany({ where: { hash: sha256(session) } });
}

async function createSession({ db, now }: Tx, tokenId: string): Promise<string> {
  const secret = newSecret();
  await db.session.create({
    data: { hash: sha256(secret), tokenId, createdAt: now, expiresAt: after(now, sessionLifeMs) },
  });
  return secret;
}
