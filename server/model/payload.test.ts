import { expect, test } from 'vitest';
import { readPayload } from './payload';

test.for([
  'restart now',
  '[urgent] restart now',
  '[urgent]',
  '[1] is "down"',
  '[2026-03-01 12:00, UTC] restart',
  '[db][urgent] restart',
  '{host} is down',
])('%s is a message', (message) => {
  expect(readPayload(` ${message}\n`)).toEqual({ message });
});

test.for([
  ['[]', []],
  ['[true]', [true]],
  ['["urgent"]', ['urgent']],
  ['{"pages": 2}', { pages: 2 }],
  [' ', undefined],
])('"%s" is read as a value', ([text, value]) => {
  expect(readPayload(text)).toEqual(value);
});

test.for(['{"pages": 2', '{pages: 2}', "{'pages': 2}", '[1, 2', '[1, 2,]', '[1]]', '[a, b]', '{"a": 1} x'])(
  '%s is refused as a typo',
  (text) => {
    expect(() => readPayload(text)).toThrow('not valid JSON');
  },
);
