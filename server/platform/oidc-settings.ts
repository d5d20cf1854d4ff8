import * as z from 'zod';
import { type PersonRole, personRoles } from '../model/access';
import { QueueLimit } from '../model/queue-limit';
import { commaList } from './comma-list';
import { StartupError } from './startup-error';

export const oidcVariables = {
  SIGNALBOX_OIDC_ISSUER: z
    .url({ error: 'must be a URL', abort: true })
    .regex(
      /^(https:|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$))/,
      'must begin with https://, unless it is on loopback',
    )
    .optional(),
  SIGNALBOX_OIDC_CLIENT_ID: z.string().trim().optional(),
  SIGNALBOX_OIDC_CLIENT_SECRET: z.string().trim().optional(),
  SIGNALBOX_OIDC_SCOPES: z.string().default('profile email'),
  SIGNALBOX_OIDC_ROLE_CLAIM: z.string().trim().default('roles'),
  SIGNALBOX_OIDC_VIEWERS: commaList(),
  SIGNALBOX_OIDC_REVIEWERS: commaList(),
  SIGNALBOX_OIDC_OPERATORS: commaList(),
  SIGNALBOX_OIDC_ADMINS: commaList(),
  SIGNALBOX_OIDC_QUEUES: z
    .string()
    .default('{}')
    .transform((text, context) => {
      try {
        return JSON.parse(text) as unknown;
      } catch {
        context.addIssue('must be JSON, such as {"shop-team": ["shop-*"]}');
        return z.NEVER;
      }
    })
    .pipe(z.record(z.string(), QueueLimit, 'must be an object, such as {"shop-team": ["shop-*"]}')),
};

export type OidcSettings = NonNullable<ReturnType<typeof toOidc>>;

export function toOidc(env: z.output<z.ZodObject<typeof oidcVariables>>) {
  const { SIGNALBOX_OIDC_ISSUER: issuer, SIGNALBOX_OIDC_CLIENT_ID: clientId } = env;
  if (!issuer && !clientId) return undefined;
  if (!issuer || !clientId)
    throw new StartupError('Single sign-on needs both SIGNALBOX_OIDC_ISSUER and SIGNALBOX_OIDC_CLIENT_ID.');

  const grants: Record<PersonRole, string[]> = {
    viewer: env.SIGNALBOX_OIDC_VIEWERS,
    reviewer: env.SIGNALBOX_OIDC_REVIEWERS,
    operator: env.SIGNALBOX_OIDC_OPERATORS,
    admin: env.SIGNALBOX_OIDC_ADMINS,
  };
  // With no mapping configured, each role is granted by a group of its own name. With any mapping, none is.
  if (Object.values(grants).flat().length === 0) for (const role of personRoles) grants[role] = [role];

  // A misspelt value would leave the real one without its limit.
  const limits = new Map(Object.entries(env.SIGNALBOX_OIDC_QUEUES));
  const stray = [...limits.keys()].find((value) => !Object.values(grants).flat().includes(value));
  if (stray !== undefined) {
    throw new StartupError(
      `SIGNALBOX_OIDC_QUEUES limits "${stray}", which gives no role. Add it to SIGNALBOX_OIDC_VIEWERS, _REVIEWERS, _OPERATORS or _ADMINS, or mend its spelling.`,
    );
  }

  return {
    issuer,
    clientId,
    clientSecret: env.SIGNALBOX_OIDC_CLIENT_SECRET,
    scope: [...new Set(['openid', ...(env.SIGNALBOX_OIDC_SCOPES.match(/[^\s,]+/g) ?? [])])].join(' '),
    roleClaim: env.SIGNALBOX_OIDC_ROLE_CLAIM,
    /** The values of that claim that give each role. */
    grants,
    /** The queues that some of those values give their role for. The others give it for all. */
    limits,
  };
}
