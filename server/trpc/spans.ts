import { getSpan } from '../spans/get-span';
import { getSpanTrace } from '../spans/get-span-trace';
import { listSpanTraces } from '../spans/list-span-traces';
import { listAttemptSpans, listTaskSpans, listTraceSpans } from '../spans/list-spans';
import { query } from './procedures';

export const spans = {
  get: query(getSpan),
  ofAttempt: query(listAttemptSpans),
  ofTask: query(listTaskSpans),
  ofTrace: query(listTraceSpans),
  trace: query(getSpanTrace),
  traces: query(listSpanTraces),
};
