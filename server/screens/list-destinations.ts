import { z } from 'zod';
import { Nothing } from '../model/fields';
import { verb } from '../platform/verb';

export const listDestinations = verb({
  summary: 'The active daemons, to which work can be sent, and the queues that they serve',
  allow: ['viewer'],
  input: Nothing,
  output: z.array(z.object({ name: z.string(), host: z.string().nullable(), queues: z.array(z.string()) })),
  run: ({ db }) =>
    db.daemon.findMany({
      where: { sourceId: null, supersededAt: null, stoppedAt: null, lostAt: null, drainingSince: null },
      select: { name: true, host: true, queues: true },
      orderBy: { name: 'asc' },
    }),
});
