import { type Fields, fields, list, parseFields, text } from './json';

/**
 * Folds a stream's events into the answer that a plain call would have had. A connection can close cleanly in
 * the middle of an answer, so only the protocol's own last event makes it `whole`.
 */
export type Assemble = (events: Fields[], sawDone: boolean) => { answer: Fields; whole: boolean };

const stated = (value: unknown) =>
  Object.fromEntries(Object.entries(fields(value)).filter(([, item]) => item != null));

function append(target: Fields, delta: unknown, ...names: string[]): void {
  for (const name of names) {
    const piece = text(fields(delta)[name]);
    if (piece) target[name] = text(target[name]) + piece;
  }
}

function at<Item>(items: Map<unknown, Item>, index: unknown, empty: Item): Item {
  if (!items.has(index)) items.set(index, empty);
  return items.get(index) as Item;
}

interface Choice {
  message: Fields;
  calls: Map<unknown, { id: unknown; function: Fields }>;
  finish_reason?: unknown;
}

export const assembleChat: Assemble = (events, sawDone) => {
  const answer: Fields = {};
  const choices = new Map<unknown, Choice>();
  for (const { choices: pieces, ...rest } of events) {
    Object.assign(answer, stated(rest));
    for (const { index, delta, finish_reason } of list(pieces).map(fields)) {
      const choice = at(choices, index, { message: { role: 'assistant' }, calls: new Map() });
      choice.finish_reason = finish_reason || choice.finish_reason;
      append(choice.message, delta, 'content', 'refusal', 'reasoning_content');
      for (const call of list(fields(delta).tool_calls).map(fields)) {
        const whole = at(choice.calls, call.index, { id: call.id, function: {} });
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

export const assembleResponse: Assemble = (events) => {
  const last = events.find(({ type }) => /^response\.(completed|incomplete|failed)$/.test(text(type)));
  if (last) return { answer: fields(last.response), whole: true };
  const deltas = events.filter(({ type }) => type === 'response.output_text.delta');
  const content = deltas.map(({ delta }) => text(delta)).join('');
  return { answer: { output: [{ role: 'assistant', content }] }, whole: false };
};

export const assembleMessage: Assemble = (events) => {
  const answer: Fields = {};
  const blocks = new Map<unknown, Fields>();
  for (const { type, message, index, content_block, delta, usage } of events) {
    if (type === 'message_start') Object.assign(answer, fields(message));
    if (type === 'content_block_start') blocks.set(index, fields(content_block));
    if (type === 'content_block_delta')
      append(at(blocks, index, {}), delta, 'text', 'thinking', 'partial_json');
    // Its counts are running totals, and replace the earlier ones.
    if (type === 'message_delta')
      Object.assign(answer, fields(delta), { usage: { ...fields(answer.usage), ...stated(usage) } });
  }
  answer.content = [...blocks.values()].map(({ partial_json: json, ...block }) =>
    json ? { ...block, input: parseFields(text(json)) ?? json } : block,
  );
  return { answer, whole: events.some(({ type }) => type === 'message_stop') };
};
