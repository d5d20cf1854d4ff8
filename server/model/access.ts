import * as z from 'zod';
import { Name, Time } from './fields';
import { QueueLimit } from './queue-limit';
import { plural } from './text';

/** Each of these may do all that the ones before it may. */
export const personRoles = ['viewer', 'reviewer', 'operator', 'admin'] as const;
export type PersonRole = (typeof personRoles)[number];

export const Role = z.enum([...personRoles, 'daemon']);
export type Role = z.infer<typeof Role>;

/** A token's role, or `attempt` for the token that comes with a claim. */
export type CallerRole = Role | 'attempt';

export function satisfies(held: CallerRole, needed: CallerRole): boolean {
  const ranks: readonly CallerRole[] = personRoles;
  if (held === needed || held === 'admin') return true;
  return ranks.includes(needed) && ranks.indexOf(held) > ranks.indexOf(needed);
}

export const NewToken = z.strictObject({
  name: Name,
  role: Role,
  queues: QueueLimit.optional(),
});

export const Token = z
  .object({
    id: z.string(),
    name: z.string(),
    role: Role,
    queues: z.array(z.string()),
    createdAt: Time,
    revokedAt: Time.nullable(),
    replacedById: z.string().nullable().describe("The token that may take over its daemons' names"),
    use: z
      .object({
        daemonCount: z.int(),
        attemptCount: z.int(),
        daemonNames: z.array(z.string()).describe('The first ten'),
      })
      .describe('The daemons that are at work with it, and their open attempts'),
  })
  .meta({ id: 'Token' });
export type Token = z.infer<typeof Token>;

export const Revocation = z.strictObject({
  ifUnused: z.boolean().default(false).describe('Refuse with 409 while a daemon is at work with it'),
});

/** Such as "2 daemons (a, b), with 1 running attempt". Null if nothing uses it. */
export function describeUse({ use: { daemonCount, daemonNames, attemptCount } }: Token): string | null {
  if (daemonCount === 0) return null;
  const names = [...daemonNames, ...(daemonCount > daemonNames.length ? ['…'] : [])].join(', ');
  const running = attemptCount > 0 ? `, with ${plural(attemptCount, 'running attempt')}` : '';
  return `${plural(daemonCount, 'daemon')} (${names})${running}`;
}

export const Session = z
  .object({
    id: z.string(),
    name: z.string(),
    role: Role,
    queues: z.array(z.string()),
    tokenId: z.string().nullable().describe('Null after single sign-on'),
    address: z.string().describe('Where it signed in from'),
    userAgent: z.string(),
    current: z.boolean().describe('It made this request'),
    createdAt: Time,
    expiresAt: Time,
  })
  .meta({ id: 'Session' });
export type Session = z.infer<typeof Session>;

/** Why the sign-in page is shown again. A link carries only the key, so it cannot put words on the page. */
export const signInFailures = {
  provider_down: "The identity provider cannot be reached. The server's log has the cause.",
  provider_refused: "The identity provider did not sign you in. The server's log has its answer.",
  expired: 'That sign-in took too long, or began in another browser. Try again.',
  too_many_groups:
    'Your account is in too many groups for the identity provider to list them, so your role is unknown. Ask an admin to use app roles.',
  no_role: 'Your account has no role in Signalbox. Ask an admin for one.',
};
export type SignInFailure = keyof typeof signInFailures;

export const CreatedToken = Token.extend({
  token: z.string().describe('Shown only this once'),
  signInUrl: z.string().nullable().describe("A one-time link into the console, for a person's role"),
  warnings: z.array(z.string()).describe('Such as a pattern that matches no queue'),
});
export type CreatedToken = z.infer<typeof CreatedToken>;

/** The tokens that a server makes by itself. They cannot be revoked, and are replaced together. */
export const startUpTokenIds = {
  admin: 'tok_admin',
  localDaemons: 'tok_local',
  localAssistant: 'tok_assistant',
};
export const startUpTokenNames = {
  admin: 'admin',
  localDaemons: 'local-daemons',
  localAssistant: 'local-assistant',
};
export const replacingStartUpTokens =
  'To replace the start-up admin token, and with it those of local daemons and the local assistant, change SIGNALBOX_ADMIN_TOKEN or delete admin-token from the data folder, and restart.';
export const isStartUpToken = (id: string) => Object.values(startUpTokenIds).includes(id);

export const Exposure = z.object({
  dataDir: z.string().describe("The server's data folder, which a daemon on its machine hides"),
  isAdmin: z.boolean().describe("Whether the caller's own token is an admin's"),
  upstreams: z.array(z.string()).describe('The names of the upstreams that its programs can reach'),
});
export type Exposure = z.infer<typeof Exposure>;
