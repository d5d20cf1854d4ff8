import { notFound } from '../model/errors';
import { Event, TraceQuery } from '../model/event';
import { ById, page } from '../model/fields';
import { Prisma } from '../platform/generated/client';
import { verb } from '../platform/verb';
import { pageOfEvents } from '../views/trace';

export const getBriefTrace = verb({
  summary: 'Read the story of a brief and all its tasks, oldest event first',
  allow: ['viewer'],
  input: ById.extend(TraceQuery.shape),
  output: page(Event),
  async run({ db }, { id, ...request }) {
    if (!(await db.brief.count({ where: { id } }))) throw notFound('brief', id);
    return pageOfEvents(db, Prisma.sql`e."briefId" = ${id}`, request);
  },
});
