import { getAttempt } from '../attempts/get-attempt';
import { getSpan } from '../spans/get-span';
import { listSpanTraces } from '../spans/list-span-traces';
import { giveFeedback } from '../tasks/give-feedback';
import { getCall, getEvent, getTurn } from '../traces/get-step';
import { getWaterfall } from '../traces/get-waterfall';
import { countReviews, listReviews } from '../traces/list-reviews';
import { countRollbacks } from '../turns/count-rollbacks';
import { listStreaks } from '../turns/list-streaks';
import { mutation, query } from './procedures';

export const provenance = {
  reviews: { list: query(listReviews), counts: query(countReviews), give: mutation(giveFeedback) },
  traces: { waterfall: query(getWaterfall), ofSpans: query(listSpanTraces) },
  steps: {
    attempt: query(getAttempt),
    turn: query(getTurn),
    call: query(getCall),
    span: query(getSpan),
    event: query(getEvent),
  },
  rollbacks: { streaks: query(listStreaks), counts: query(countRollbacks) },
};
