import * as z from 'zod';
import { pageOfEvents } from '../../engine/readers/trace';
import { invalid } from '../../model/errors';
import { Event, TraceQuery } from '../../model/event';
import { ById, page } from '../../model/fields';
import { Prov } from '../../model/prov';
import { verb } from '../../platform/verb';
import { toProv } from './prov';
import { briefSubject, scopeOf, taskSubject } from './subject';

const getTrace = (summary: string, find: typeof taskSubject) =>
  verb({
    summary,
    allow: ['viewer'],
    input: ById.extend({
      ...TraceQuery.shape,
      format: z
        .enum(['json', 'prov'])
        .default('json')
        .describe('`prov` is one PROV-JSON document, with no pages'),
    }),
    output: z.union([page(Event), Prov]),
    async run({ db }, { id, format, ...request }) {
      const subject = await find(db, id);
      if (format === 'json') return pageOfEvents(db, scopeOf(subject).events, request);
      if (request.cursor) throw invalid('cursor', 'PROV-JSON has no pages');
      return toProv(db, subject);
    },
  });

export const getTaskTrace = getTrace("Read a task's story, oldest event first", taskSubject);
export const getBriefTrace = getTrace(
  'Read the story of a brief and all its tasks, oldest event first',
  briefSubject,
);
