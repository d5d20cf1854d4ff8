import { type Fields, fields } from '../json';
import { countOf, sumOf, type TokenUsage } from './protocol';

/** OpenAI's two protocols differ only in their names for the counts. Both count cached tokens within the input. */
export function readOpenAiUsage(answer: Fields): TokenUsage | null {
  const usage = fields(answer.usage);
  const inputTokens = countOf(usage.prompt_tokens ?? usage.input_tokens);
  if (inputTokens === null) return null;

  const details = fields(usage.prompt_tokens_details ?? usage.input_tokens_details);
  // The later names are DeepSeek's, and those of proxies in front of Anthropic.
  const read = details.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cache_read_input_tokens;
  const written = details.cache_write_tokens ?? usage.cache_creation_input_tokens;
  const cacheReadTokens = Math.min(sumOf(read), inputTokens);
  return {
    inputTokens,
    cacheReadTokens,
    cacheWriteTokens: Math.min(sumOf(written), inputTokens - cacheReadTokens),
    cacheWrite1hTokens: 0,
    // Some compatible servers count reasoning in the total alone.
    outputTokens: Math.max(
      sumOf(usage.completion_tokens ?? usage.output_tokens),
      sumOf(usage.total_tokens) - inputTokens,
    ),
  };
}
