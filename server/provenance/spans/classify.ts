import type { Attributes, Span, SpanKind } from '../../model/span';
import { inCommonNames } from './claude-code';

type Classification = Pick<
  Span,
  'kind' | 'model' | 'provider' | 'tool' | 'agent' | 'inputTokens' | 'outputTokens'
>;

/** The attributes in which a convention says what a span is. */
const kindKeys = ['openinference.span.kind', 'gen_ai.operation.name', 'traceloop.span.kind'];

const kindsByWord = new Map<string, SpanKind>([
  ...['llm', 'embedding', 'reranker', 'chat', 'text_completion', 'generate_content', 'embeddings'].map(
    (word) => [word, 'model'] as const,
  ),
  ['call_llm', 'model'],
  ...['tool', 'retriever', 'execute_tool', 'retrieval'].map((word) => [word, 'tool'] as const),
  ...['agent', 'invoke_agent', 'create_agent'].map((word) => [word, 'agent'] as const),
  ...['chain', 'workflow', 'invoke_workflow'].map((word) => [word, 'other'] as const),
]);

/** Reads the GenAI and OpenInference conventions, in their present and their former names. */
export function classify(name: string, given: Attributes): Classification {
  const attributes = inCommonNames(name, given);
  const text = (...keys: string[]) =>
    keys
      .map((key) => attributes[key])
      .find((value): value is string => typeof value === 'string' && !!value) ?? null;
  const count = (...keys: string[]) =>
    keys.map((key) => toCount(attributes[key])).find((value) => value !== null) ?? null;

  const model = text(
    'gen_ai.request.model',
    'gen_ai.response.model',
    'llm.model_name',
    'embedding.model_name',
  );
  const tool = text('gen_ai.tool.name', 'tool.name', 'ai.toolCall.name');
  const stated = kindKeys.map((key) => kindsByWord.get(text(key)?.toLowerCase() ?? '')).find(Boolean);
  const kind = stated ?? (tool ? 'tool' : model ? 'model' : 'other');
  return {
    kind,
    model,
    provider: text('gen_ai.provider.name', 'gen_ai.system', 'llm.provider', 'llm.system'),
    tool: tool ?? (kind === 'tool' ? name : null),
    agent: text('gen_ai.agent.name', 'agent.name'),
    inputTokens: count('gen_ai.usage.input_tokens', 'gen_ai.usage.prompt_tokens', 'llm.token_count.prompt'),
    outputTokens: count(
      'gen_ai.usage.output_tokens',
      'gen_ai.usage.completion_tokens',
      'llm.token_count.completion',
    ),
  };
}

/** How many of its input tokens were read from the provider's cache. */
export function cachedTokensOf(name: string, given: Attributes): number | null {
  const attributes = inCommonNames(name, given);
  return toCount(
    attributes['gen_ai.usage.cache_read.input_tokens'] ??
      attributes['llm.token_count.prompt_details.cache_read'],
  );
}

function toCount(value: unknown): number | null {
  const count = typeof value === 'string' && value !== '' ? Number(value) : value;
  return typeof count === 'number' && Number.isInteger(count) && count >= 0 && count < 2 ** 31 ? count : null;
}
