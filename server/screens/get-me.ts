import * as z from 'zod';
import { Nothing, Time } from '../model/fields';
import { verb } from '../platform/verb';
import { personRoles, satisfies } from '../model/access';

export const getMe = verb({
  summary: 'Who is signed in, and to which server',
  allow: ['viewer'],
  input: Nothing,
  output: z.object({
    name: z.string(),
    role: z.enum(personRoles),
    queues: z.array(z.string()),
    tokenId: z.string(),
    demo: z.boolean(),
    publicUrl: z.string(),
    now: Time,
  }),
  run: ({ principal, settings, clock }) =>
    Promise.resolve({
      name: principal.actor,
      role: personRoles.findLast((role) => satisfies(principal.role, role)) ?? 'viewer',
      queues: principal.queues,
      tokenId: principal.id,
      demo: settings.demo,
      publicUrl: settings.publicUrl,
      now: clock.now().toISOString(),
    }),
});
