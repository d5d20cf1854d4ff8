import { notFound } from '../../model/errors';
import { ById } from '../../model/fields';
import { SpanTrace } from '../../model/span';
import { verb } from '../../platform/verb';
import { toSpanTrace } from './to-span';

export const getSpanTrace = verb({
  summary: 'Get the totals of an OpenTelemetry trace',
  allow: ['viewer'],
  input: ById,
  output: SpanTrace,
  async run({ db }, { id }) {
    const trace = await db.spanTrace.findUnique({ where: { id: id.toLowerCase() } });
    if (!trace) throw notFound('trace', id);
    return toSpanTrace(trace);
  },
});
