import * as z from 'zod';
import { parse } from '../../model/errors';
import { parseKeepingDigits } from '../../model/json';
import type { Attributes, Passage } from '../../model/span';
import type { SpanBody } from './incoming-span';

/** The attributes in which each convention puts a span's input and output. The first that a span has is used. */
const places = {
  input: {
    messages: ['gen_ai.input.messages', 'ai.prompt.messages'],
    numbered: /^(?:gen_ai\.prompt|llm\.input_messages)\.(\d+)\.(?:message\.)?(.+)/,
    values: [
      'gen_ai.tool.call.arguments',
      'gen_ai.tool.args',
      'input.value',
      'gen_ai.prompt',
      'traceloop.entity.input',
      'ai.toolCall.args',
      'ai.prompt',
      'gcp.vertex.agent.tool_call_args',
      'gcp.vertex.agent.llm_request',
    ],
  },
  output: {
    messages: ['gen_ai.output.messages'],
    numbered: /^(?:gen_ai\.completion|llm\.output_messages|retrieval\.documents)\.(\d+)\.(?:message\.)?(.+)/,
    values: [
      'gen_ai.tool.call.result',
      'gen_ai.output',
      'output.value',
      'gen_ai.completion',
      'traceloop.entity.output',
      'ai.toolCall.result',
      'ai.response.text',
      'gcp.vertex.agent.tool_response',
      'gcp.vertex.agent.llm_response',
    ],
  },
};

/** A span's input and output as a person reads them. The attributes stay the record, so this may lose detail. */
export function passagesOf({ attributes, events }: SpanBody): Record<'input' | 'output', Passage[]> {
  // GenAI lets an instrumentation put the contents on an event instead.
  const holders = [...events.filter(({ name }) => name.startsWith('gen_ai.')), { attributes }];
  const all = Object.fromEntries(holders.flatMap((holder) => Object.entries(holder.attributes)));

  function read({ messages, numbered, values }: typeof places.input): Passage[] {
    const [listed, bare] = [messages, values].map((keys) => keys.map((key) => all[key]).find(isFilled));
    if (listed !== undefined) return structured(listed, fromMessages);
    const flattened = fromNumbered(all, numbered);
    return flattened.length > 0 || bare === undefined ? flattened : [passage(null, bare)];
  }

  const instructions = [all['gen_ai.system_instructions']]
    .filter(isFilled)
    .flatMap((value) => structured(value, (parts) => fromParts('system', parts), 'system'));
  return { input: [...instructions, ...read(places.input)], output: read(places.output) };
}

const isFilled = (value: unknown) => value != null && value !== '';

const passage = (role: string | null, value: unknown, tool: string | null = null): Passage => ({
  role,
  tool,
  text: typeof value === 'string' ? value : JSON.stringify(value ?? null),
});

/** An SDK cuts long attributes short, and what is then no longer JSON is shown as it is. */
function structured(value: unknown, read: (json: unknown) => Passage[], role: string | null = null) {
  try {
    return read(typeof value === 'string' ? parseKeepingDigits(value) : value);
  } catch {
    return [passage(role, value)];
  }
}

const Parts = z.array(z.record(z.string(), z.unknown()));
const Messages = z.array(z.looseObject({ role: z.string().nullish() }));

const fromMessages = (json: unknown) =>
  parse(Messages, json).flatMap(({ role = null, ...message }) => {
    const parts = message.parts ?? message.content ?? message;
    return Array.isArray(parts) ? fromParts(role, parts) : [passage(role, parts)];
  });

const fromParts = (role: string | null, parts: unknown) =>
  parse(Parts, parts).map((part) => {
    if (part.type === 'tool_call') return passage(role, part.arguments, String(part.name));
    if (part.type === 'tool_call_response') return passage('tool', part.response ?? part.result);
    return passage(role, part.content ?? part.text ?? part);
  });

/** Lists that were flattened into keys such as `gen_ai.prompt.0.content`. */
function fromNumbered(attributes: Attributes, pattern: RegExp): Passage[] {
  return unflatten(attributes, pattern).flatMap((message) => {
    if ('document.content' in message) return [passage('document', message['document.content'])];
    const role = typeof message.role === 'string' ? message.role : null;
    const parts = unflatten(message, /^contents\.(\d+)\.message_content\.(text)$/).map(({ text }) => text);
    const calls = unflatten(message, /^tool_calls\.(\d+)\.(?:tool_call\.)?(?:function\.)?(.+)/);
    return [
      ...[message.content, ...parts].filter(isFilled).map((text) => passage(role, text)),
      ...calls.map((call) => passage(role, call.arguments, String(call.name))),
    ];
  });
}

/** `pattern` captures an item's place in the list, and then the name of its field. */
function unflatten(attributes: Attributes, pattern: RegExp): Attributes[] {
  const items = new Map<number, [string, unknown][]>();
  for (const [key, value] of Object.entries(attributes)) {
    const [, place, field] = pattern.exec(key) ?? [];
    if (field === undefined) continue;
    const fields = items.get(Number(place)) ?? [];
    fields.push([field, value]);
    items.set(Number(place), fields);
  }
  return [...items].sort(([a], [b]) => a - b).map(([, fields]) => Object.fromEntries(fields));
}
