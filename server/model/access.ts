import { z } from 'zod';
import { Name, Time } from './fields';
import { limits } from './limits';

/** Each of these may do all that the ones before it may. */
export const personRoles = ['viewer', 'reviewer', 'operator', 'admin'] as const;
export type PersonRole = (typeof personRoles)[number];

export const Role = z.enum([...personRoles, 'daemon']);
export type Role = z.infer<typeof Role>;

/** A token's role, or `attempt` for the token that comes with a claim. */
export type Standing = Role | 'attempt';

export function satisfies(held: Standing, needed: Standing): boolean {
  const ranks: readonly Standing[] = personRoles;
  if (held === needed || held === 'admin') return true;
  return ranks.includes(needed) && ranks.indexOf(held) > ranks.indexOf(needed);
}

export const NewToken = z.strictObject({
  name: Name,
  role: Role,
  queues: z.array(Name).min(1).max(limits.batchItems).optional(),
});

export const Token = z
  .object({
    id: z.string(),
    name: z.string(),
    role: Role,
    queues: z.array(z.string()),
    createdAt: Time,
    revokedAt: Time.nullable(),
  })
  .meta({ id: 'Token' });
export type Token = z.infer<typeof Token>;

export const CreatedToken = Token.extend({
  token: z.string().describe('Shown only this once'),
  signInUrl: z.string().nullable().describe("A one-time link into the console, for a person's role"),
});
export type CreatedToken = z.infer<typeof CreatedToken>;
