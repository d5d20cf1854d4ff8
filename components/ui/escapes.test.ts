import { expect, test } from 'vitest';
import { plainText, terminalRuns } from './escapes';

const runsOf = (text) => terminalRuns(text).map(({ content, fg }) => [content, fg]);

test('colours become runs, and other sequences go without the text around them', () => {
  const text = '\x1b[2K\x1b[31mred\x1b[0m \x1b[38:5:1mone\ntwo\x1b[?25h';
  expect(runsOf(text)).toEqual([
    ['red', 'ansi-red'],
    [' one\ntwo', null],
  ]);
  expect(plainText(text)).toBe('red one\ntwo');
});

test('a sequence that never ends is dropped', () => {
  expect(runsOf(`a\x1b[${'!'.repeat(200_000)}\nb`)).toEqual([['a\nb', null]]);
});

test('output that changes colour at every letter is one run', () => {
  expect(runsOf('\x1b[31ma\x1b[32mb'.repeat(20_000))).toEqual([['ab'.repeat(20_000), null]]);
});
