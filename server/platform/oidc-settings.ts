import { z } from 'zod';
import { type PersonRole, personRoles } from '../model/access';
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

  return {
    issuer,
    clientId,
    clientSecret: env.SIGNALBOX_OIDC_CLIENT_SECRET,
    scope: [...new Set(['openid', ...(env.SIGNALBOX_OIDC_SCOPES.match(/[^\s,]+/g) ?? [])])].join(' '),
    roleClaim: env.SIGNALBOX_OIDC_ROLE_CLAIM,
    /** The values of that claim that give each role. */
    grants,
  };
}
