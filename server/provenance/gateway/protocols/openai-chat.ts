import { type Fields, fields, isFields, list, text } from '../json';
import { type Message, partsOf, reasoning, toMessages, toolCall, toolResult, turnsOf } from '../messages';
import { readOpenAiUsage } from './openai-usage';
import { append, at, type Protocol, stated } from './protocol';

function toMessage(item: Fields): Message {
  const { content, reasoning_content, refusal, tool_calls, tool_call_id } = item;
  const role = text(item.role) || 'assistant';
  if (role === 'tool') return { role, parts: [toolResult(tool_call_id, content)] };
  const calls = list(tool_calls)
    .map(fields)
    .map((call) => {
      const { name, arguments: given, input } = fields(call.function ?? call.custom);
      return toolCall(call.id, name, given ?? input);
    });
  const thoughts = reasoning_content ? [reasoning(reasoning_content)] : [];
  return { role, parts: [...thoughts, ...partsOf(content), ...partsOf(refusal), ...calls] };
}

interface Choice {
  message: Fields;
  calls: Map<unknown, { id: unknown; function: Fields }>;
  finish_reason?: unknown;
}

const assemble: Protocol['assemble'] = (events, sawDone) => {
  const answer: Fields = {};
  const choices = new Map<unknown, Choice>();
  for (const { choices: pieces, ...rest } of events) {
    Object.assign(answer, stated(rest));
    for (const { index, delta, text: content, finish_reason } of list(pieces).map(fields)) {
      const choice = at(choices, index, { message: { role: 'assistant' }, calls: new Map() });
      choice.finish_reason = finish_reason || choice.finish_reason;
      append(choice.message, delta ?? { content }, 'content', 'refusal', 'reasoning_content');
      for (const call of list(fields(delta).tool_calls).map(fields)) {
        const whole = at(choice.calls, call.index ?? call.id, { id: call.id, function: {} });
        append(whole.function, call.function, 'name', 'arguments');
      }
    }
  }
  const all = [...choices.values()];
  answer.choices = all.map(({ message, calls, finish_reason }) => ({
    message: { ...message, ...(calls.size > 0 && { tool_calls: [...calls.values()] }) },
    finish_reason,
  }));
  // The SDK does not insist on `[DONE]`, so a compatible server can do without it.
  return { answer, whole: sawDone || (all.length > 0 && all.every((choice) => choice.finish_reason)) };
};

/** A quotation mark inside a JSON string is escaped, so this matches only a real key. */
const streamOptions = /"stream_options"\s*:\s*(?:null|\{[^{}]*\})/g;

/** Edits the text, because writing the request anew would round its long numbers and reorder its numeric keys. */
function askForUsage({ stream, stream_options: options }: Fields, body: Buffer): Buffer | undefined {
  if (stream !== true || fields(options).include_usage === true) return undefined;
  const option = `"stream_options":${JSON.stringify({ ...fields(options), include_usage: true })}`;
  const source = options === undefined ? '' : body.toString();
  if (source.match(streamOptions)?.length === 1)
    return Buffer.from(source.replace(streamOptions, () => option));
  return Buffer.concat([body.subarray(0, body.lastIndexOf('}')), Buffer.from(`,${option}}`)]);
}

const saysNothing = ({ delta, text, finish_reason }: Fields) =>
  !finish_reason && !text && !Object.entries(fields(delta)).some(([name, value]) => name !== 'role' && value);

/** Chat completions, and the older completions and embeddings, whose one prompt is read as a user's message. */
export const openaiChat: Protocol = {
  family: 'openai',
  conversation: 'messages',
  readPrompt: ({ messages, prompt, input, ...parameters }) => ({
    messages: toMessages(turnsOf(messages ?? prompt ?? input), toMessage),
    parameters,
  }),
  readReply: ({ choices }) =>
    toMessages(
      list(choices).map((choice) => fields(fields(choice).message ?? { content: fields(choice).text })),
      toMessage,
    ),
  readUsage: readOpenAiUsage,
  assemble,
  usageOnRequest: {
    ask: askForUsage,
    isAnswer: ({ usage, choices, error }) =>
      isFields(usage) && !error && list(choices).map(fields).every(saysNothing),
  },
};
