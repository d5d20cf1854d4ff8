import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EventGate } from '../event-gate';
import { protocols } from '../testing/protocols';
import { latestToolCalls } from '../tool-calls';
import { anthropic } from './anthropic';
import { gemini } from './gemini';
import { openaiChat } from './openai-chat';
import { openaiResponses } from './openai-responses';

const all = { anthropic, gemini, openaiChat, openaiResponses };
const counts = (inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens, cacheWrite1hTokens = 0) => ({
  inputTokens,
  cacheReadTokens,
  cacheWriteTokens,
  cacheWrite1hTokens,
  outputTokens,
});
const own = {
  input_tokens: 10,
  cache_read_input_tokens: 60,
  cache_creation_input_tokens: 30,
  output_tokens: 5,
};
const compaction = { type: 'compaction', input_tokens: 1000, output_tokens: 200 };
const advisor = { type: 'advisor_message', model: 'wise', input_tokens: 7, output_tokens: 3 };

test.for([
  [
    'openaiChat',
    { prompt_tokens: 100, completion_tokens: 5, prompt_tokens_details: { cached_tokens: 60 } },
    counts(100, 60, 0, 5),
  ],
  [
    'openaiChat',
    { prompt_tokens: 100, completion_tokens: 5, total_tokens: 125, prompt_cache_hit_tokens: 60 },
    counts(100, 60, 0, 25),
  ],
  ['openaiChat', { prompt_tokens: 8, total_tokens: 8 }, counts(8, 0, 0, 0)],
  ['openaiChat', { prompt_tokens: -1 }, null],
  [
    'openaiResponses',
    {
      input_tokens: 100,
      output_tokens: 5,
      input_tokens_details: { cached_tokens: 60, cache_write_tokens: 30 },
    },
    counts(100, 60, 30, 5),
  ],
  ['anthropic', { ...own, cache_creation: { ephemeral_1h_input_tokens: 20 } }, counts(100, 60, 30, 5, 20)],
  ['anthropic', { ...own, iterations: [compaction, { type: 'message', ...own }] }, counts(1100, 60, 30, 205)],
  ['anthropic', { ...own, iterations: [compaction] }, counts(1100, 60, 30, 205)],
  [
    'anthropic',
    { ...own, iterations: [advisor] },
    { ...counts(107, 60, 30, 8), otherModels: [{ ...counts(7, 0, 0, 3), model: 'wise' }] },
  ],
  ['anthropic', {}, null],
  [
    'gemini',
    { promptTokenCount: 100, cachedContentTokenCount: 60, candidatesTokenCount: 5, thoughtsTokenCount: 9 },
    counts(100, 60, 0, 14),
  ],
])('%s reads the usage %j', ([name, usage, expected]) => {
  expect(all[name].readUsage({ usage, usageMetadata: usage })).toEqual(expected);
});

const exchanges = {
  openaiChat: (input, result) => [
    { role: 'assistant', tool_calls: [{ id: '0', function: { name: 'run', arguments: input } }] },
    { role: 'tool', tool_call_id: '0', content: result },
  ],
  openaiResponses: (input, output) => [
    { type: 'reasoning', summary: [] },
    { type: 'custom_tool_call', call_id: input, name: 'run', input },
    { type: 'custom_tool_call_output', call_id: input, output },
  ],
  anthropic: (input, content) => [
    { role: 'assistant', content: [{ type: 'tool_use', id: input, name: 'run', input }] },
    {
      role: 'user',
      content: [
        { type: 'tool_result', tool_use_id: input, content },
        { type: 'text', text: 'Go on' },
      ],
    },
  ],
  gemini: (args, response) => [
    { role: 'model', parts: [{ functionCall: { name: 'run', args } }] },
    { role: 'user', parts: [{ functionResponse: { name: 'run', response } }] },
  ],
};

test.for(Object.keys(all))("%s gives a request's latest tool call with its result", (name) => {
  const { conversation, readPrompt } = all[name];
  const turns = [...exchanges[name]('ls', 'a.txt'), ...exchanges[name]('make', 'Failed')];
  const latest = (turns) => latestToolCalls(readPrompt({ [conversation]: turns }).messages);
  expect(latest(turns)).toMatchObject([{ name: 'run', input: 'make', result: 'Failed' }]);
  expect(latest([...turns, { role: 'assistant', content: 'Done', parts: [{ text: 'Done' }] }])).toEqual([]);
});

test('a stream passes byte for byte, less its usage and with its last event held, however it is cut up', () => {
  const Cuts = fc.array(fc.nat(600), { maxLength: 30 });
  const check = (lineEnd, cuts) => {
    const written = (withUsage) =>
      [': ping\n\n', ...protocols.chat.events('Ça va 😀', withUsage)].join('').replaceAll('\n', lineEnd);
    const bytes = Buffer.from(written(true));
    const gate = new EventGate({ endpoint: { protocol: openaiChat }, askedForUsage: true });
    const places = [0, ...cuts.toSorted((a, b) => a - b)];
    const passed = Buffer.concat(
      places.map((from, index) => gate.take(bytes.subarray(from, places[index + 1]))),
    );
    const rest = gate.rest().toString();
    expect([passed + rest, rest]).toEqual([written(false), `data: [DONE]${lineEnd}${lineEnd}`]);
  };
  fc.assert(fc.property(fc.constantFrom('\n', '\r\n', '\r'), Cuts, check), { seed: 3, numRuns: 300 });
});
