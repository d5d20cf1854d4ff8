import { startUpTokenIds } from '../../model/access';
import type { Services } from '../../platform/context';
import { readNote, writeNote } from '../../platform/data-dir';
import { newSecret, sha256 } from '../../platform/secrets';
import type { Settings } from '../../platform/settings';

/**
 * The start-up admin token. Its secret stays out of the database, so changing the setting or deleting the
 * file replaces it. It has a row only for sessions and daemons to refer to.
 */
export const adminToken = { id: startUpTokenIds.admin, name: 'admin', role: 'admin' as const, queues: [] };

/**
 * The token that a daemon on the server's machine uses when it is given none. It changes whenever the admin token
 * does.
 */
export const localDaemonToken = {
  id: startUpTokenIds.localDaemons,
  name: 'local-daemons',
  role: 'daemon' as const,
  queues: [],
};

/**
 * Derived from the admin's secret, so that servers with one admin token agree on it, and a new admin token replaces
 * it.
 */
export const localDaemonSecret = (adminSecret: string) =>
  `sbx_${sha256(`daemon\n${adminSecret}`).slice(0, 48)}`;

/** The secret from the settings, or else the data folder's, which is made at the first start. */
export function adminSecret({ adminToken, dataDir }: Settings): string {
  const known = adminToken ?? readNote(dataDir, 'admin-token');
  if (known) return known;
  const secret = newSecret();
  writeNote(dataDir, 'admin-token', secret);
  return secret;
}

/**
 * Sessions and links of the admin token are hashed together with its secret, so that a new admin token ends them all.
 */
export const hashFor = (settings: Services['settings'], tokenId: string | null, secret: string) =>
  sha256(tokenId === adminToken.id ? `${settings.adminToken}\n${secret}` : `\n${secret}`);

export const possibleHashes = (settings: Services['settings'], secret: string) =>
  [null, adminToken.id].map((tokenId) => hashFor(settings, tokenId, secret));

export async function storeStartUpTokens({ db, clock }: Services): Promise<void> {
  await db.token.createMany({
    data: [adminToken, localDaemonToken].map((token) => ({ ...token, createdAt: clock.now() })),
    skipDuplicates: true,
  });
}
