import { type Fields, fields, isFields, list, parseFields, text } from '../json';
import { type Message, partsOf, reasoning, toMessages, toolCall, toolResult, turnsOf } from '../messages';
import { append, at, countOf, type Protocol, stated, sumOf, type TokenUsage } from './protocol';

function toPart(block: Fields): Fields {
  if (block.type === 'thinking') return reasoning(block.thinking);
  if (block.type === 'tool_use') return toolCall(block.id, block.name, block.input);
  if (block.type === 'tool_result') return toolResult(block.tool_use_id, block.content);
  return block;
}

const toMessage = ({ role, content }: Fields): Message => ({
  role: text(role) || 'assistant',
  parts: partsOf(content).map(toPart),
});

/** Anthropic counts cached tokens beside the input. */
function totalOf(usages: Fields[]): TokenUsage {
  const total = (name: string) => sumOf(...usages.map((usage) => usage[name]));
  const [cacheReadTokens, cacheWriteTokens] = [
    total('cache_read_input_tokens'),
    total('cache_creation_input_tokens'),
  ];
  const forAnHour = sumOf(...usages.map((usage) => fields(usage.cache_creation).ephemeral_1h_input_tokens));
  return {
    inputTokens: total('input_tokens') + cacheReadTokens + cacheWriteTokens,
    cacheReadTokens,
    cacheWriteTokens,
    cacheWrite1hTokens: Math.min(forAnHour, cacheWriteTokens),
    outputTokens: total('output_tokens'),
  };
}

const mostIterations = 1000;

function readUsage(answer: Fields): TokenUsage | null {
  const usage = fields(answer.usage);
  const iterations = list(usage.iterations).filter(isFields).slice(0, mostIterations);
  if (countOf(usage.input_tokens) === null && iterations.length === 0) return null;

  // The top-level counts are those of the answer's own iterations, and leave out compactions and advisors.
  const listsItsOwn = iterations.some(({ type }) => type === 'message' || type === 'fallback_message');
  const otherModels = iterations
    .filter(({ model }) => text(model) && model !== answer.model)
    .map((iteration) => ({ ...totalOf([iteration]), model: text(iteration.model) }));
  return {
    ...totalOf(listsItsOwn ? iterations : [usage, ...iterations]),
    ...(otherModels.length > 0 && { otherModels }),
  };
}

const isLast = ({ type }: Fields) => type === 'message_stop';

const assemble: Protocol['assemble'] = (events) => {
  const answer: Fields = {};
  const blocks = new Map<unknown, Fields>();
  for (const { type, message, index, content_block, delta, usage } of events) {
    if (type === 'message_start') Object.assign(answer, fields(message));
    if (type === 'content_block_start') blocks.set(index, fields(content_block));
    if (type === 'content_block_delta')
      append(at(blocks, index, {}), delta, 'text', 'thinking', 'partial_json', 'content');
    // Its counts are running totals, and replace the earlier ones.
    if (type === 'message_delta')
      Object.assign(answer, fields(delta), { usage: { ...fields(answer.usage), ...stated(usage) } });
  }
  answer.content = [...blocks.values()].map(({ partial_json: json, ...block }) =>
    json ? { ...block, input: parseFields(text(json)) ?? json } : block,
  );
  return { answer, whole: events.some(isLast) };
};

export const anthropic: Protocol = {
  family: 'anthropic',
  conversation: 'messages',
  readPrompt: ({ system, messages, ...parameters }) => ({
    messages: toMessages([{ role: 'system', content: system }, ...turnsOf(messages)], toMessage),
    parameters,
  }),
  readReply: ({ content }) => toMessages([{ role: 'assistant', content }], toMessage),
  readUsage,
  assemble,
  isLast,
};
