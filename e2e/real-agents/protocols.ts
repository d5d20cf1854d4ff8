// How each provider streams an answer that is either `{text}` or a call, `{tool, input}`. Each costs the same.
import { randomUUID } from 'node:crypto';

export const tokens = { input: 1000, output: 50 };

const newId = (prefix) => `${prefix}_${randomUUID().replaceAll('-', '')}`;
const named = (data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`;
const plain = (data) => `data: ${JSON.stringify(data)}\n\n`;

function messages({ text, tool, input }, model) {
  const usage = { input_tokens: tokens.input, output_tokens: tokens.output };
  const [block, delta] = tool
    ? [
        { type: 'tool_use', id: newId('toolu'), name: tool, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(input) },
      ]
    : [
        { type: 'text', text: '' },
        { type: 'text_delta', text },
      ];
  const message = { id: newId('msg'), type: 'message', role: 'assistant', model, content: [], usage };
  return [
    { type: 'message_start', message },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ].map(named);
}

function responses({ text, tool, input, namespace }, model) {
  const call = { id: newId('fc'), call_id: newId('call'), name: tool, namespace };
  const content = [{ type: 'output_text', text }];
  const item = !tool
    ? { type: 'message', id: newId('msg'), role: 'assistant', content }
    : typeof input === 'string'
      ? { type: 'custom_tool_call', ...call, input }
      : { type: 'function_call', ...call, arguments: JSON.stringify(input) };
  const response = { id: newId('resp'), model };
  const usage = {
    input_tokens: tokens.input,
    output_tokens: tokens.output,
    total_tokens: tokens.input + tokens.output,
  };
  return [
    { type: 'response.created', response },
    ...(tool
      ? []
      : [
          { type: 'response.output_item.added', item: { ...item, content: [] } },
          { type: 'response.output_text.delta', item_id: item.id, delta: text },
        ]),
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { ...response, status: 'completed', output: [item], usage } },
  ].map(named);
}

function chat({ text, tool, input }, model) {
  const chunk = { id: newId('chatcmpl'), object: 'chat.completion.chunk', model };
  const call = { name: tool, arguments: JSON.stringify(input) };
  const delta = tool
    ? { tool_calls: [{ index: 0, id: newId('call'), type: 'function', function: call }] }
    : { content: text };
  const usage = {
    prompt_tokens: tokens.input,
    completion_tokens: tokens.output,
    total_tokens: tokens.input + tokens.output,
  };
  return [
    plain({ ...chunk, choices: [{ index: 0, delta: { role: 'assistant', ...delta } }] }),
    plain({ ...chunk, choices: [{ index: 0, delta: {}, finish_reason: tool ? 'tool_calls' : 'stop' }] }),
    plain({ ...chunk, choices: [], usage }),
    'data: [DONE]\n\n',
  ];
}

export const geminiAnswer = ({ text, tool, input }) => ({
  candidates: [
    {
      content: { role: 'model', parts: [tool ? { functionCall: { name: tool, args: input } } : { text }] },
      finishReason: 'STOP',
    },
  ],
  usageMetadata: {
    promptTokenCount: tokens.input,
    candidatesTokenCount: tokens.output,
    totalTokenCount: tokens.input + tokens.output,
  },
});

export const streams = [
  [/\/messages$/, messages],
  [/\/responses$/, responses],
  [/\/chat\/completions$/, chat],
  [/:streamGenerateContent$/, (answer) => [plain(geminiAnswer(answer))]],
];
