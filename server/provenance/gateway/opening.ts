import { randomBytes } from 'node:crypto';
import { limits } from '../../model/limits';
import type { ModelCalled } from '../../model/model-call';
import { idOfSpan } from '../../model/span';
import { clip } from '../../model/text';
import { rootSpanIdOf, traceIdOf } from '../../model/traceparent';
import type { Context } from '../../platform/context';
import { storable } from '../../platform/storable';
import type { About } from '../../platform/transaction';
import type { Operation } from './endpoints';
import { wordsOf } from './messages';
import type { ModelRequest } from './read-request';

export type Caller = NonNullable<Context['principal']['attempt']>;

type Known =
  | 'attemptId'
  | 'spanId'
  | 'originalSpanId'
  | 'upstream'
  | 'path'
  | 'model'
  | 'stream'
  | 'decision';

/** What is known of a call when it is admitted. Its texts are masked. */
export interface CallOpening extends Pick<ModelCalled, Known | 'startedAt' | 'request'> {
  about: About;
  parentSpanId: string;
  operation: Operation;
}

/** The opening of a request as if it were fresh. */
export function openingOf(
  { masker, clock, principal }: Context,
  caller: Caller,
  request: ModelRequest,
): CallOpening {
  const { upstream, path, endpoint, model, stream, traceparent } = request;
  const label = (words: string, length?: number) => clip(storable(words, masker.mask), length) || null;
  const traceId = traceIdOf(caller.id);
  const [, parentTraceId, parentSpanId] = /^00-(\w{32})-([0-9a-f]{16})-/.exec(traceparent) ?? [];
  return {
    attemptId: caller.id,
    spanId: idOfSpan(traceId, randomBytes(8).toString('hex')),
    // If the agent made its own span for this call, ours goes under it, so that the tokens are not counted twice.
    parentSpanId: (parentTraceId === traceId && parentSpanId) || rootSpanIdOf(caller.id),
    operation: endpoint.operation,
    upstream,
    path,
    model: label(model, limits.nameLength),
    stream,
    request: label(wordsOf(lastMessageOf(request))),
    about: {
      task: { id: caller.taskId, briefId: caller.briefId },
      daemonId: caller.daemonId,
      actor: principal.actor,
    },
    decision: 'fresh',
    originalSpanId: null,
    startedAt: clock.now().toISOString(),
  };
}

/** Converts only the end of the conversation, so that a long one does not delay the call. */
function lastMessageOf({ endpoint: { protocol }, json = {} }: ModelRequest) {
  const turns = json[protocol.conversation];
  const end = Array.isArray(turns) ? { ...json, [protocol.conversation]: turns.slice(-1) } : json;
  return protocol.readPrompt(end).messages.slice(-1);
}
