import { expect, test } from 'vitest';
import { readLog } from './log';
import { readRun } from './read-run';
import {
  answer,
  badScrape,
  duplicate,
  history,
  logText,
  loopEnd,
  main,
  returned,
  rollback,
  search,
  session,
  start,
  step,
  sub,
  usage,
} from './testing/script';

const run = (steps, fields) => readRun(readLog(logText(steps, fields)));
/** Each agent's turns, in a word each. */
const story = (steps, fields) =>
  run(steps, fields).agents.map(({ turns }) =>
    turns
      .map(({ state, rollback }) =>
        rollback?.falseDuplicate ? 'false duplicate' : (rollback?.cause ?? state),
      )
      .join(', '),
  );

test('a duplicate is false only if its key ran in discarded turns alone', () => {
  const odd = `it's\n"odd"', previous count: 9`;
  const repeat = duplicate(`google_search_${odd}`);
  expect(story([answer(1), search(odd), badScrape(), answer(1), repeat, answer(1), repeat])).toEqual([
    'tool_error, false duplicate, false duplicate',
  ]);
  expect(story([answer(1), search(odd), answer(2), search(odd), badScrape(), answer(2), repeat])).toEqual([
    'kept, tool_error, duplicate',
  ]);
  expect(story([answer(1), search(odd), repeat, answer(1), repeat])).toEqual(['duplicate, false duplicate']);
  expect(story([answer(1), repeat, answer(1), repeat])).toEqual(['duplicate, duplicate']);
});

test('each run of a sub-agent is its own scope, and a delegation is a call', () => {
  const steps = [
    [answer(1), session(1, 'find\n\nalpha', answer(1, sub), search('a', sub), answer(2, sub)), badScrape()],
    [
      answer(1),
      duplicate('search_and_browse_find\n\nalpha', main, 'sub-agent query detected - agent: agent-browsing'),
    ],
    [
      answer(1),
      session(
        2,
        'beta',
        answer(1, sub),
        search('a', sub),
        badScrape('', sub),
        answer(1, sub),
        duplicate('google_search_a', sub),
      ),
    ],
  ];
  expect(story(steps)).toEqual([
    'tool_error, false duplicate, kept',
    'kept, kept',
    'empty_result, false duplicate',
  ]);
  const [parent, first] = run(steps).agents;
  expect(first.delegation).toBe(parent.turns[0].calls[0]);
});

test.for([
  ['Tool call format incorrect - found MCP tags in response.', 'format'],
  ["LLM refused to answer - found refusal keywords: ['sorry'].", 'refusal'],
  ["Tool result error - tool: x, result: 'Unknown tool: x'", 'unknown_tool'],
  [`Tool result error - tool: google_search, result: '{"organic": []}'`, 'empty_result'],
  ["Unknown tool error - tool: x, error: 'Unknown tool: x'. Consecutive rollbacks: 1/5", 'unknown_tool'],
  ["Duplicate tool query detected - tool: google_search, query: 'k', previous count: 1.", 'duplicate'],
  ['A wording of the future', 'other'],
])('"%s" is a rollback for %s', ([message, cause]) => {
  expect(story([answer(1), rollback(message)])).toEqual([cause]);
});

test("November 2025: a sub-agent's rollback bears the main agent's name, and its answers are logged twice", () => {
  const old = (message) => step(`${main} | Turn: 0 | LLM Call`, `${message}. Rollback one round.`);
  const twice = [usage('Input: 5, Output: 1'), answer(1, sub), answer(1, sub)];
  expect(
    story([
      [answer(1), old('LLM refused to answer the question')],
      [answer(1), session(1, 'a', twice, old('The format of the tool call is incorrect'), twice)],
    ]),
  ).toEqual(['refusal, kept', 'format, kept']);
});

test('a failed model call is a turn that was tried, and a summary is none', () => {
  expect(
    story([
      step('🧠 Main agent | Turn: 1 | LLM Call ERROR', 'timeout'),
      step(`${main} | Turn: 0 | LLM Call`, 'No valid response from LLM, retrying'),
      step('🧠 Main agent | Turn: 1 | LLM Call Failed', 'no response received'),
      answer(1),
      step('🧠 Main agent | Final Summary (attempt 1/3) | LLM Call', 'completed successfully'),
    ]),
  ).toEqual(['failed, failed, kept']);
});

test('a run that goes on leaves its turns open, and a sub-agent that throws is over', () => {
  const [begin] = session(1, 'a');
  expect(story([answer(1), begin, answer(1, sub)], { status: 'running', end_time: '' })).toEqual([
    'open',
    'open',
  ]);
  const thrown = step(`${main} | Turn: 1 | Tool Call`, 'Tool search_and_browse failed to execute: boom');
  const steps = [answer(1), begin, answer(1, sub), thrown, answer(2)];
  expect(story(steps)).toEqual(['kept, kept', 'failed']);
  expect(run(steps).agents[1].delegation.error).toBe('boom');
});

test('tokens are running totals, unless they name a cache', () => {
  const tokens = (...messages) =>
    run(messages.map((message, index) => [usage(message), answer(index + 1)])).modelCalls.map(
      (call) => call.tokens,
    );
  expect(tokens('Input: 100, Output: 10', 'Input: 250, Output: 15')).toEqual([
    { input: 100, output: 10 },
    { input: 150, output: 5 },
  ]);
  expect(tokens('Input: 100, Cache: None+0, Output: 10', 'Input: 250, Cache: 1+2, Output: 15')).toEqual([
    { input: 100, output: 10 },
    { input: 253, output: 15 },
  ]);
});

test('the limit is hit when the log says so, or when a bad result is let through in silence', () => {
  const four = Array(4).fill([answer(1), badScrape()]);
  const fifth = [four, answer(1), start('scrape_website', {}), returned('scrape_website'), answer(2)];
  const limit = (steps, result) =>
    run(steps, { main_agent_message_history: history('Task', 'scrape_website', result, 'Done') }).agents[0]
      .limit;

  expect(
    limit([four, answer(1), step(`${main} | Turn: 1 | End After Max Rollbacks`, 'Ending')], ''),
  ).toMatchObject({ detail: 'Ending' });
  expect(limit(fifth, 'Error executing tool scrape_website: timeout')).not.toBeNull();
  expect(limit(fifth, 'The page')).toBeNull();
});

test('kept turns are quoted from the history, and the request for a summary is no result', () => {
  const steps = [
    answer(1),
    badScrape(),
    answer(1),
    search('a'),
    search('b'),
    answer(2),
    search('c'),
    loopEnd(),
  ];
  const messages = history('Task', 'google_search twice', 'A\nB', 'google_search', 'Sum up', '42');
  const { turns } = run(steps, { main_agent_message_history: messages }).agents[0];
  expect(turns.map(({ text, calls }) => [text, ...calls.map(({ output }) => output)])).toEqual([
    [null, 'Error executing tool scrape_website: timeout'],
    ['google_search twice', 'A', 'B'],
    ['google_search', null],
  ]);
});

test('times are UTC+8', () => {
  expect(run([answer(1)]).agents[0].turns[0].startedAt.toISOString()).toBe('2026-04-01T00:00:00.000Z');
});

test.for([
  ['cut off', logText([answer(1)]).slice(0, 200)],
  ['MiroFlow', logText([step('main_agent_turn_1')])],
  ['MiroFlow', JSON.stringify({ task_name: 'a', step_logs: [] })],
  ['start_time', logText([], { start_time: 'noon' })],
])('a file is refused as: %s', ([cause, text]) => {
  expect(() => readLog(text)).toThrow(cause);
});

test("Python's NaN and Infinity are read as text, and the same words in a text stay as they are", () => {
  const given = { q: 'is NaN,\nor Infinity', low: 111, high: 222 };
  const text = JSON.stringify(JSON.parse(logText([answer(1), start('google_search', given)])), null, 2);
  const [{ turns }] = readRun(readLog(text.replace('111', 'NaN').replace('222', '-Infinity'))).agents;
  expect(turns[0].calls[0].arguments).toEqual({ ...given, low: 'NaN', high: '-Infinity' });
});

test('a number that a double cannot hold keeps its digits', () => {
  const text = logText([answer(1), start('get_post', { id: 111 })]).replace('111', '1234567890123456789');
  expect(readRun(readLog(text)).agents[0].turns[0].calls[0].arguments).toEqual({ id: '1234567890123456789' });
});

test('a flood of empty steps is refused before it is parsed', () => {
  expect(() => readLog(`{"step_logs": [${'{},'.repeat(1_000_000)}{}]}`)).toThrow('objects and lists');
});
