import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import MemoryAdapter from 'oidc-provider/lib/adapters/memory_adapter.js';

const client = { client_id: 'signalbox', client_secret: 'a client secret, with+odd/characters' };
const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });

/** A real OpenID provider on loopback. It signs in whoever `person` describes, and with none it refuses. */
export async function startProvider() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const issuer = `http://127.0.0.1:${server.address().port}`;

  const idp = {
    person: undefined,
    environment: {
      SIGNALBOX_OIDC_ISSUER: issuer,
      SIGNALBOX_OIDC_CLIENT_ID: client.client_id,
      SIGNALBOX_OIDC_CLIENT_SECRET: client.client_secret,
    },
    /** Makes a Signalbox its client, once that has a URL. */
    register(publicUrl, { clientFields, ...configuration } = {}) {
      const provider = new Provider(issuer, {
        clients: [{ ...client, redirect_uris: [`${publicUrl}/sign-in/oidc/callback`], ...clientFields }],
        // Under another name, or each test would be warned that memory is not for production.
        adapter: class extends MemoryAdapter {},
        jwks: { keys: [key] },
        cookies: { keys: ['for tests'] },
        claims: {
          email: ['email', 'email_verified', 'xms_edov'],
          profile: ['preferred_username', 'roles', 'groups', 'realm_access'],
        },
        features: { devInteractions: { enabled: false } },
        ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
        findAccount: (_context, sub) => ({ accountId: sub, claims: () => idp.person }),
        ...configuration,
      });
      const answer = provider.callback();
      server.on('request', (request, response) =>
        request.url.startsWith('/interaction/')
          ? interact(provider, request, response)
          : answer(request, response),
      );
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };

  async function interact(provider, request, response) {
    if (!idp.person) return provider.interactionFinished(request, response, { error: 'access_denied' });
    const accountId = idp.person.sub;
    const grant = new provider.Grant({ accountId, clientId: client.client_id });
    grant.addOIDCScope('openid profile email');
    const consent = { grantId: await grant.save() };
    await provider.interactionFinished(request, response, { login: { accountId }, consent });
  }

  return idp;
}
