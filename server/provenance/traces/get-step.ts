import * as z from 'zod';
import { pageOfEvents } from '../../engine/readers/trace';
import { notFound } from '../../model/errors';
import { Event } from '../../model/event';
import { EventId } from '../../model/feedback';
import { ById } from '../../model/fields';
import { Prisma } from '../../platform/generated/client';
import { verb } from '../../platform/verb';

export const getEvent = verb({
  summary: 'Read one event',
  allow: ['viewer'],
  input: z.strictObject({ id: EventId }),
  output: Event,
  async run({ db }, { id }) {
    const [event] = (await pageOfEvents(db, Prisma.sql`e.id = ${id}::bigint`, { limit: 1 })).items;
    if (!event) throw notFound('event', id);
    return event;
  },
});

export const getTurn = verb({
  summary: 'Read what a turn said, or why it was rolled back',
  allow: ['viewer'],
  input: ById,
  output: z.object({ scope: z.string(), summary: z.string().nullable(), detail: z.string().nullable() }),
  async run({ db }, { id }) {
    const turn = await db.turn.findUnique({ where: { id }, include: { rollback: true } });
    if (!turn) throw notFound('turn', id);
    return { scope: turn.scope, summary: turn.summary, detail: turn.rollback?.detail ?? null };
  },
});

export const getCall = verb({
  summary: 'Read a call with its arguments and output whole',
  allow: ['viewer'],
  input: ById,
  output: z.object({ key: z.string().nullable(), arguments: z.unknown(), output: z.unknown() }),
  async run({ db }, { id }) {
    const call = await db.call.findUnique({
      where: { id },
      select: { key: true, arguments: true, output: true },
    });
    if (!call) throw notFound('call', id);
    return call;
  },
});
