import type { ToolCall } from '../../engine/transitions/tool-calls';
import { sha256 } from '../../platform/secrets';
import { isFields } from './json';
import { type Message, wordsOf } from './messages';
import { latestToolCalls } from './tool-calls';

/**
 * The calls whose results a request shows its model for the first time. Conversations are followed apart, by their
 * opening words: thirty that each begin by reading the same file are no loop, and a sub-agent does not hide one.
 */
export function shownCalls(messages: Message[]): ToolCall[] {
  const calls = latestToolCalls(messages);
  if (calls.length === 0) return [];
  const opening = messages.filter(({ role }) => role !== 'system');
  const answered = opening.findIndex(({ role }) => role === 'assistant');
  const conversation = sha256(wordsOf(opening.slice(0, answered))).slice(0, 10);
  return calls.map(({ id, name, input, result }, index) => ({
    seenBy: `gateway ${conversation}`,
    // Some servers give every call the same id, and a request that is sent again has the same length.
    id: `${messages.length} ${index} ${id}`,
    name,
    input: asText(input ?? {}),
    result: asText(result ?? ''),
  }));
}

function asText(value: unknown): string {
  if (typeof value === 'string') return value;
  const texts = Array.isArray(value) ? value.map((block: unknown) => isFields(block) && block.text) : [false];
  return texts.every((text) => typeof text === 'string') ? texts.join('\n') : JSON.stringify(value);
}
