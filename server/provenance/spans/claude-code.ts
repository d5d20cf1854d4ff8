import type { Attributes } from '../../model/span';
import type { SpanBody } from './incoming-span';

const spans = new Map<string, (own: Attributes, events: SpanBody['events']) => Attributes>([
  [
    'claude_code.interaction',
    (own) => ({ 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.prompt': own.user_prompt }),
  ],
  [
    'claude_code.llm_request',
    (own) => ({
      'gen_ai.operation.name': 'chat',
      'gen_ai.request.model': own.model,
      // Its count of input leaves out what was read from the cache or written to it. GenAI's takes both in.
      'gen_ai.usage.input_tokens':
        Number(own.input_tokens) +
        Number(own.cache_read_tokens ?? 0) +
        Number(own.cache_creation_tokens ?? 0),
      'gen_ai.usage.cache_read.input_tokens': own.cache_read_tokens,
      'gen_ai.usage.output_tokens': own.output_tokens,
    }),
  ],
  [
    'claude_code.tool',
    (own, events) => {
      const { output, content, diff } = events.find(({ name }) => name === 'tool.output')?.attributes ?? {};
      return {
        'gen_ai.operation.name': 'execute_tool',
        'gen_ai.tool.name': own.tool_name,
        'gen_ai.tool.call.arguments': own.full_command ?? own.file_path,
        'gen_ai.tool.call.result': output ?? diff ?? content,
      };
    },
  ],
]);

/** Claude Code's own attributes under GenAI's names. Theirs are too plain to be read on another program's spans. */
export function inCommonNames(
  name: string,
  attributes: Attributes,
  events: SpanBody['events'] = [],
): Attributes {
  const translate = spans.get(name);
  return translate ? { ...translate(attributes, events), ...attributes } : attributes;
}
