import { type Fields, isFields, show, text } from './json';

/** A message in the shape of OpenTelemetry's GenAI conventions. A part of an unknown type stays as it came. */
export interface Message {
  role: string;
  parts: Fields[];
}

export const said = (content: unknown) => ({ type: 'text', content });
export const reasoning = (content: unknown) => ({ type: 'reasoning', content });
export const toolCall = (id: unknown, name: unknown, input: unknown) => ({
  type: 'tool_call',
  id,
  name,
  arguments: input,
});
export const toolResult = (id: unknown, response: unknown) => ({ type: 'tool_call_response', id, response });

/** A conversation's items. Anything but a list of them, such as a bare string, is what a user said. */
export const turnsOf = (turns: unknown): Fields[] =>
  Array.isArray(turns) && turns.every(isFields) ? turns : [{ role: 'user', content: turns }];

export const toMessages = (items: Fields[], toMessage: (item: Fields) => Message) =>
  items.map(toMessage).filter(({ parts }) => parts.length > 0);

/** The input of an embedding may also be token numbers, which are one part together. */
const isPart = (value: unknown) => typeof value === 'string' || isFields(value);

/** A message's content, which is a string or a list of typed parts. */
export const partsOf = (content: unknown): Fields[] =>
  (Array.isArray(content) && content.every(isPart) ? content : [content]).filter(Boolean).map((part) => {
    if (!isFields(part)) return said(show(part));
    return /^((in|out)put_)?text$/.test(text(part.type)) ? said(part.text) : part;
  });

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
