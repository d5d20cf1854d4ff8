import * as z from 'zod';
import { pageOfEvents } from '../engine/readers/trace';
import { notFound } from '../model/errors';
import { Event } from '../model/event';
import { ById, Time } from '../model/fields';
import { Prisma } from '../platform/generated/client';
import { verb } from '../platform/verb';
import { loadSignalRows, SignalRow } from './signal-rows';
import { loadTaskRows, TaskRow } from './task-rows';

const maxEvents = 200;

export const getSignalDetail = verb({
  summary: 'A signal less its payload and reply, with its history and what is due next',
  allow: ['viewer'],
  input: ById,
  output: SignalRow.extend({
    events: z.array(Event).describe('The first 200'),
    hasLaterEvents: z.boolean(),
    daemonNames: z.record(z.string(), z.string()).describe('Of the daemons in its events, by id'),
    waitingTasks: z.array(TaskRow),
    offerAt: Time.nullable().describe('Null once its redeliveries are used up'),
    pokeAt: Time.nullable(),
  }),
  async run(ctx, { id }) {
    const { db, clock } = ctx;
    const [signal] = await loadSignalRows(db, [id], clock.now());
    const due = await db.signal.findUnique({ where: { id }, select: { offerAt: true, pokeAt: true } });
    if (!signal || !due) throw notFound('signal', id);
    const { items: events, nextCursor } = await pageOfEvents(db, Prisma.sql`e."signalId" = ${id}`, {
      limit: maxEvents,
    });
    const daemons = await db.daemon.findMany({
      where: { id: { in: events.flatMap(({ daemonId }) => daemonId ?? []) } },
      select: { id: true, name: true, generation: true },
    });
    return {
      ...signal,
      events,
      hasLaterEvents: nextCursor !== null,
      daemonNames: Object.fromEntries(
        daemons.map(({ id, name, generation }) => [id, `${name} #${generation}`]),
      ),
      waitingTasks: await loadTaskRows(
        ctx,
        signal.waiters.map((task) => task.id),
      ),
      offerAt: due.offerAt?.toISOString() ?? null,
      pokeAt: due.pokeAt?.toISOString() ?? null,
    };
  },
});
