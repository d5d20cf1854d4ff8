import { type Fields, fields, isFields, list, show, text } from './json';

/** A message in the shape of OpenTelemetry's GenAI conventions. A part of an unknown type stays as it came. */
interface Message {
  role: string;
  parts: Fields[];
}

/** Splits a request of any of the three protocols into its conversation and its other parameters. */
export function readPrompt({ system, instructions, messages, input, ...parameters }: Fields) {
  const [preface, turns] = [system ?? instructions, messages ?? input];
  const conversation =
    Array.isArray(turns) && turns.every(isFields) ? turns : [{ role: 'user', content: turns }];
  return { messages: toMessages([{ role: 'system', content: preface }, ...conversation]), parameters };
}

export function readReply({ choices, output, content }: Fields): Message[] {
  if (choices) return toMessages(list(choices).map((choice) => fields(fields(choice).message)));
  return toMessages(output ? list(output).map(fields) : [{ role: 'assistant', content }]);
}

/** The plain text of the messages, for excerpts. */
export const wordsOf = (messages: Message[]) =>
  messages
    .flatMap(({ parts }) => parts)
    .filter(({ type }) => type !== 'reasoning')
    .map((part) =>
      part.type === 'tool_call'
        ? `${text(part.name)}(${show(part.arguments)})`
        : show(part.content ?? part.response ?? `[${text(part.type)}]`),
    )
    .join('\n');

const toMessages = (items: Fields[]) => items.map(toMessage).filter(({ parts }) => parts.length > 0);

function toMessage(item: Fields): Message {
  const { role, content, reasoning_content, refusal, tool_calls, tool_call_id } = item;
  // The Responses API lists calls and their results beside the messages.
  if (typeof role !== 'string')
    return { role: text(item.type).endsWith('_output') ? 'tool' : 'assistant', parts: [toPart(item)] };
  if (role === 'tool') return { role, parts: [result(tool_call_id, content)] };

  const said = Array.isArray(content) && content.every(isPart) ? content : [content];
  return {
    role,
    parts: [
      ...(reasoning_content ? [{ type: 'reasoning', content: reasoning_content }] : []),
      ...[...said, refusal].filter(Boolean).map(toPart),
      ...list(tool_calls).map(toPart),
    ],
  };
}

/** The input of an embedding may also be token numbers, which are one part together. */
const isPart = (value: unknown) => typeof value === 'string' || isFields(value);

const call = (id: unknown, name: unknown, input: unknown) => ({
  type: 'tool_call',
  id,
  name,
  arguments: input,
});
const result = (id: unknown, response: unknown) => ({ type: 'tool_call_response', id, response });

function toPart(part: unknown): Fields {
  if (!isFields(part)) return { type: 'text', content: show(part) };
  if (isFields(part.function)) return call(part.id, part.function.name, part.function.arguments);
  switch (part.type) {
    case 'text':
    case 'input_text':
    case 'output_text':
      return { type: 'text', content: part.text };
    case 'thinking':
      return { type: 'reasoning', content: part.thinking };
    case 'tool_use':
      return call(part.id, part.name, part.input);
    case 'function_call':
      return call(part.call_id, part.name, part.arguments);
    case 'tool_result':
      return result(part.tool_use_id, part.content);
    case 'function_call_output':
      return result(part.call_id, part.output);
    default:
      return part;
  }
}
