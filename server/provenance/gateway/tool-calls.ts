import { type Fields, isFields, text } from './json';
import type { Message } from './messages';

/** A call that the model asked for, with the result that the agent gave it. */
export interface ToolCall {
  id: string;
  name: string;
  /** As the protocol carries it: a string of JSON, an object or free text. */
  input: unknown;
  result: unknown;
}

/** The conversation's calls that have a result, in order, from the results in message `from` onward. */
export function toolCallsOf(messages: Message[], from = 0): ToolCall[] {
  // Ids need not be unique: some servers number each answer's calls from 0, and Gemini may give only names.
  const unanswered = new Map<unknown, Fields[]>();
  const calls: ToolCall[] = [];
  for (const [index, { parts }] of messages.entries()) {
    for (const part of parts) {
      const waiting = unanswered.get(part.id) ?? [];
      if (part.type === 'tool_call') unanswered.set(part.id, waiting).get(part.id)?.push(part);
      if (part.type !== 'tool_call_response') continue;
      const call = waiting.shift();
      if (call && index >= from) {
        const result = withoutCacheMarks(part.response);
        calls.push({ id: text(call.id), name: text(call.name), input: call.arguments, result });
      }
    }
  }
  return calls;
}

/** The calls whose results are new in a request: those that follow the model's last message. */
export const latestToolCalls = (messages: Message[]) =>
  toolCallsOf(messages, messages.findLastIndex(({ role }) => role === 'assistant') + 1);

/** A client moves these marks from call to call, and they say nothing about a result. */
const withoutCacheMarks = (result: unknown) =>
  Array.isArray(result)
    ? result.map((block: unknown) => (isFields(block) ? { ...block, cache_control: undefined } : block))
    : result;
