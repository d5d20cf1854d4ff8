import { notFound } from '../model/errors';
import { Event, TraceQuery } from '../model/event';
import { ById, page } from '../model/fields';
import { verb } from '../platform/verb';
import { inTraceOf, pageOfEvents } from '../views/trace';

export const getTaskTrace = verb({
  summary: "Read a task's story, oldest event first",
  allow: ['viewer'],
  input: ById.extend(TraceQuery.shape),
  output: page(Event),
  async run({ db }, { id, ...request }) {
    const task = await db.task.findUnique({ where: { id }, select: { id: true, briefId: true } });
    if (!task) throw notFound('task', id);
    return pageOfEvents(db, inTraceOf(task), request);
  },
});
