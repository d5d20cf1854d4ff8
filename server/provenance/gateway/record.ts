import { type Call, recordSpend } from '../../engine/spend/ledger';
import { limits } from '../../model/limits';
import type { Masker } from '../../model/masker';
import { gatewayService, type ModelCalled } from '../../model/model-call';
import type { Attributes } from '../../model/span';
import { clip } from '../../model/text';
import type { Principal } from '../../platform/context';
import { insertAll } from '../../platform/database';
import { storable } from '../../platform/storable';
import type { Tx } from '../../platform/transaction';
import { shareTexts } from '../spans/shared-texts';
import { storeSpans } from '../spans/store-spans';
import type { Head } from './client-response';
import { contentsOf, replyOf } from './contents';
import { isBilled, type Operation } from './endpoints';
import { wordsOf } from './messages';
import type { CallOpening } from './opening';
import { noteUpstream } from './provider-trouble';
import type { Reading } from './read-answer';
import type { ModelRequest } from './read-request';
import { shownCalls } from './shown-calls';

/** How a model call went. If its server process died, only the error is known. */
export interface CallResult {
  error: string | null;
  endedAt: Date;
  status?: number;
  firstByteAt?: Date;
  request?: ModelRequest;
  reading?: Reading;
  hungUp?: boolean;
  /** How the upstream began its answer. Absent if the answer is the gateway's own error, or an earlier call's. */
  upstreamHead?: Head;
  /** The upstream refused it or never got it, and so has not billed it. */
  free?: boolean;
}

/** The gateway writes its spans as an admin, so that they are accepted even after their attempt has ended. */
const principal: Principal = { role: 'admin', actor: 'gateway', id: '', queues: [], secret: '' };
const resource = { 'service.name': gatewayService };

/** Puts a call in the trace: a span with its contents, and an event. */
export async function recordCall(
  tx: Tx,
  masker: Masker,
  opening: CallOpening,
  callResult: CallResult,
): Promise<void> {
  const { about, parentSpanId, operation, request, ...known } = opening;
  const { reading, endedAt, firstByteAt } = callResult;
  const [traceId = '', spanId = ''] = known.spanId.split('-');
  const excerpt = (words: string) => clip(storable(words, masker.mask)) || null;
  const sinceStart = (time: Date) => Math.max(0, time.getTime() - Date.parse(known.startedAt));
  const data: ModelCalled = {
    ...known,
    status: callResult.status ?? null,
    error: excerpt(callResult.error ?? ''),
    inputTokens: known.originalSpanId ? 0 : (reading?.usage?.inputTokens ?? null),
    outputTokens: known.originalSpanId ? 0 : (reading?.usage?.outputTokens ?? null),
    firstByteMs: firstByteAt ? sinceStart(firstByteAt) : null,
    durationMs: sinceStart(endedAt),
  };

  const startNs = BigInt(Date.parse(data.startedAt)) * 1_000_000n;
  const isFresh = operation === 'chat' && !data.error && !data.originalSpanId;
  const { short, long } = contentsOf(masker, callResult);
  const attributes = { ...factsOf(operation, data, callResult), ...short };
  const shared = await shareTexts(tx.db, about.task?.id ?? '', long);
  await storeSpans(tx, { principal, masker }, [
    {
      traceId,
      spanId,
      parentSpanId,
      name: [operation, data.model, data.decision !== 'fresh' && `(${data.decision})`]
        .filter(Boolean)
        .join(' '),
      startNs,
      endNs: startNs + BigInt(data.durationMs) * 1_000_000n,
      status: data.error ? 'error' : 'ok',
      statusMessage: data.error ?? '',
      body: { attributes, shared, events: [], links: [], library: null, otelKind: 'client' },
      resource,
      shownCalls: isFresh ? shownCalls(callResult.request?.prompt().messages ?? []) : [],
    },
  ]);
  const response = excerpt(wordsOf(replyOf(callResult)));
  await insertAll(tx.db, 'model_excerpt', [{ traceId, spanId, request, response }]);
  tx.record({ kind: 'model.called', data }, about);
  if (!isBilled(operation)) return;
  const { upstreamHead, free } = callResult;
  // A refusal inside a stream is as free as one in a status.
  const refused =
    upstreamHead && reading && (await noteUpstream(tx, opening, upstreamHead, reading, data.error));
  await recordSpend(tx, spendOf(opening, { ...callResult, free: free || refused }, masker));
}

function spendOf(opening: CallOpening, { error, free, reading }: CallResult, { mask }: Masker): Call {
  const { spanId: id, attemptId, upstream, model } = opening;
  const call = { id, attemptId, upstream, model, at: new Date(opening.startedAt), failed: error !== null };
  if (opening.originalSpanId) return { ...call, tokens: null, reused: true };
  const tokens = reading?.usage ? storable(reading.usage, mask) : null;
  return {
    ...call,
    answeredBy: reading?.model && clip(storable(reading.model, mask), limits.nameLength),
    tokens,
    uncounted: Boolean(reading?.brokenOff) || (!tokens && !free),
  };
}

function factsOf(operation: Operation, data: ModelCalled, { hungUp, reading }: CallResult): Attributes {
  // Counting tokens or listing models gets no model attribute, which would have the span classified as a model call.
  const generates = isBilled(operation);
  const usage = data.originalSpanId ? null : reading?.usage;
  const facts = {
    'gen_ai.operation.name': operation,
    'gen_ai.provider.name': data.upstream,
    'gen_ai.request.model': generates ? data.model : null,
    'gen_ai.usage.input_tokens': data.inputTokens,
    'gen_ai.usage.output_tokens': data.outputTokens,
    'gen_ai.usage.cache_read.input_tokens': usage?.cacheReadTokens || null,
    'gen_ai.usage.cache_creation.input_tokens': usage?.cacheWriteTokens || null,
    'url.path': data.path,
    'http.response.status_code': data.status,
    'signalbox.decision': data.decision,
    'signalbox.original_span': data.originalSpanId,
    'signalbox.first_byte_ms': data.firstByteMs,
    'signalbox.client_hung_up': hungUp || null,
  };
  return Object.fromEntries(Object.entries(facts).filter(([, value]) => value !== null));
}
