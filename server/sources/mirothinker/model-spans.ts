import { limits } from '../../model/limits';
import { rootSpanIdOf, traceIdOf } from '../../model/traceparent';
import type { IncomingSpan } from '../../provenance/spans/incoming-span';
import { spanIdOfStep } from '../../provenance/spans/to-span';
import type { Log } from './log';
import type { Run } from './run';
import type { RunWriter } from './run-writer';

const toNs = (time: Date) => BigInt(time.getTime()) * 1_000_000n;

/**
 * The spans that the run would have sent if it had been instrumented. They carry its tokens, discarded or
 * not.
 */
export function modelSpans(
  { env_info }: Log,
  { modelCalls }: Run,
  attemptId: string,
  idOf: RunWriter['idOf'],
): IncomingSpan[] {
  const resource = { 'service.name': 'mirothinker' };
  const named = (name: string) => (name && name.length <= limits.nameLength ? name : null);
  return modelCalls.map(({ agent, turn, label, startedAt, endedAt, tokens, error }, index) => {
    const attributes = {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': named(env_info.llm_provider),
      'gen_ai.request.model': named(env_info.llm_model_name),
      'gen_ai.agent.name': named(agent.scope),
      ...(tokens && {
        'gen_ai.usage.input_tokens': tokens.input,
        'gen_ai.usage.output_tokens': tokens.output,
      }),
    };
    const stepId = idOf.get(turn ?? agent.delegation);
    return {
      traceId: traceIdOf(attemptId),
      spanId: (index + 1).toString(16).padStart(16, '0'),
      parentSpanId: stepId ? spanIdOfStep(stepId) : rootSpanIdOf(attemptId),
      name: turn ? 'chat' : label,
      startNs: toNs(startedAt),
      endNs: toNs(endedAt),
      status: error ? 'error' : 'ok',
      statusMessage: error ?? '',
      body: { attributes, events: [], links: [], library: null, otelKind: 'client' },
      resource,
    };
  });
}
