import { type PersonRole, personRoles } from '../model/access';
import { Name } from '../model/fields';
import type { OidcSettings } from '../platform/oidc-settings';

export type Claims = Record<string, unknown> & { sub: string };

/** A claim by its whole name, which may be a URL, or else by a path such as `realm_access.roles`. */
export function claimAt(claims: Claims, name: string): unknown {
  // At some providers anyone can type any address into their profile.
  if (name === 'email' && String(claims.email_verified) === 'false') return undefined;
  return (
    claims[name] ??
    name
      .split('.')
      .reduce<unknown>((value, key) => (value as Record<string, unknown> | undefined)?.[key], claims)
  );
}

/** The highest role that the claims give. */
export function roleOf(claims: Claims, { roleClaim, grants }: OidcSettings): PersonRole | undefined {
  const held: unknown[] = ['*', claimAt(claims, roleClaim)].flat();
  return personRoles.findLast((role) => grants[role].some((value) => held.includes(value)));
}

/** What the audit log calls the person, if the claims hold anything more readable than `sub`. */
export const nameOf = (claims: Claims) =>
  ['email', 'preferred_username', 'name']
    .map((name) => Name.safeParse(claimAt(claims, name)).data)
    .find(Boolean);
