import { expect, test } from 'vitest';
import { classify } from './classify';
import { passagesOf } from './passages';

const read = (attributes, events = []) => {
  const { input, output } = passagesOf({ attributes, events });
  return [input, output].map((passages) => passages.map(({ role, tool, text }) => [role, tool, text]));
};

test.for([
  [
    { 'gen_ai.system': 'openai', 'gen_ai.request.model': 'm', 'gen_ai.usage.prompt_tokens': '7' },
    { kind: 'model', provider: 'openai', model: 'm', inputTokens: 7, outputTokens: null },
  ],
  [
    { 'openinference.span.kind': 'LLM', 'llm.model_name': 'm', 'llm.token_count.completion': 3 },
    { kind: 'model', model: 'm', outputTokens: 3 },
  ],
  [
    { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': 'grep' },
    { kind: 'tool', tool: 'grep' },
  ],
  [{ 'openinference.span.kind': 'RETRIEVER' }, { kind: 'tool', tool: 'the name' }],
  [{ 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.request.model': 'm' }, { kind: 'agent' }],
  [{ 'openinference.span.kind': 'CHAIN', 'llm.model_name': 'm' }, { kind: 'other' }],
  [
    { 'gen_ai.usage.input_tokens': -1, 'gen_ai.usage.output_tokens': 2 ** 40 },
    { inputTokens: null, outputTokens: null },
  ],
])('%j is classified', ([attributes, expected]) => {
  expect(classify('the name', attributes)).toMatchObject(expected);
});

test('GenAI messages are read as JSON text or as structures, on the span or on an event', () => {
  const asked = [{ role: 'tool', parts: [{ type: 'tool_call_response', response: 'rain' }] }];
  const answered = [{ role: 'assistant', parts: [{ type: 'tool_call', name: 'sky', arguments: { at: 1 } }] }];
  const attributes = {
    'gen_ai.system_instructions': '[{"type":"text","content":"Be brief"}]',
    'gen_ai.input.messages': JSON.stringify(asked),
  };
  const event = {
    name: 'gen_ai.client.inference.operation.details',
    attributes: { 'gen_ai.output.messages': answered },
  };
  expect(read(attributes, [event])).toEqual([
    [
      ['system', null, 'Be brief'],
      ['tool', null, 'rain'],
    ],
    [['assistant', 'sky', '{"at":1}']],
  ]);
});

test('flattened messages come in their order, and before a bare value', () => {
  expect(
    read({
      'input.value': 'raw',
      'llm.input_messages.10.message.contents.0.message_content.text': 'last',
      'llm.input_messages.2.message.role': 'user',
      'llm.input_messages.2.message.content': 'first',
      'llm.output_messages.0.message.tool_calls.0.tool_call.function.name': 'sky',
      'llm.output_messages.0.message.tool_calls.0.tool_call.function.arguments': '{}',
    }),
  ).toEqual([
    [
      ['user', null, 'first'],
      [null, null, 'last'],
    ],
    [[null, 'sky', '{}']],
  ]);
});

test('messages that an SDK cut short are shown as they are', () => {
  expect(read({ 'gen_ai.input.messages': '[{"role":"us', 'output.value': 42 })).toEqual([
    [[null, null, '[{"role":"us']],
    [[null, null, '42']],
  ]);
});
