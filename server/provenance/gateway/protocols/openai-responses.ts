import { type Fields, fields, list, text } from '../json';
import { type Message, partsOf, toMessages, toolCall, toolResult, turnsOf } from '../messages';
import { readOpenAiUsage } from './openai-usage';
import type { Protocol } from './protocol';

/** Calls and their results are items beside the messages, with a pair of types for each kind of tool. */
function toMessage(item: Fields): Message {
  if (typeof item.role === 'string' && 'content' in item)
    return { role: item.role, parts: partsOf(item.content) };
  const type = text(item.type);
  if (type.endsWith('_output'))
    return { role: 'tool', parts: [toolResult(item.call_id ?? item.id, item.output ?? item.tools)] };
  if (!type.endsWith('_call') || !(item.call_id ?? item.name))
    return { role: text(item.role) || 'assistant', parts: [item] };

  const input = item.arguments ?? item.input ?? item.action ?? item.operation;
  return { role: 'assistant', parts: [toolCall(item.call_id, item.name ?? type.slice(0, -5), input)] };
}

const isLast = ({ type }: Fields) => /^response\.(completed|incomplete|failed)$/.test(text(type));

const assemble: Protocol['assemble'] = (events) => {
  const ofType = (wanted: string) => events.filter(({ type }) => type === wanted);
  const last = events.find(isLast);
  if (last) {
    const answer = fields(last.response);
    // Some servers do not repeat the items in the last event.
    const items = ofType('response.output_item.done').map(({ item }) => item);
    return { answer: list(answer.output).length > 0 ? answer : { ...answer, output: items }, whole: true };
  }
  const deltas = ofType('response.output_text.delta').map(({ delta }) => text(delta));
  return { answer: { output: [{ role: 'assistant', content: deltas.join('') }] }, whole: false };
};

export const openaiResponses: Protocol = {
  family: 'openai',
  conversation: 'input',
  readPrompt: ({ instructions, input, ...parameters }) => ({
    messages: toMessages([{ role: 'system', content: instructions }, ...turnsOf(input)], toMessage),
    parameters,
  }),
  readReply: ({ output }) => toMessages(list(output).map(fields), toMessage),
  readUsage: readOpenAiUsage,
  assemble,
  isLast,
};
