import { expect, test } from 'vitest';
import { diffLines } from './diff-lines';

const shown = (before, after) =>
  diffLines(before, after)?.map(
    ({ sign, number, pieces }) =>
      `${number}${sign}${pieces.map(({ text, changed }) => (changed ? `[${text}]` : text)).join('')}`,
  );
const lines = (count, word) => Array.from({ length: count }, (_, index) => `${word} ${index + 1}`).join('\n');

test('a change shows with its words marked, and three lines around it', () => {
  const before = lines(20, 'line');
  expect(shown(before, before.replace('line 19', 'row 19'))).toEqual([
    '16 line 16',
    '17 line 17',
    '18 line 18',
    '19-[line] 19',
    '19+[row] 19',
    '20 line 20',
  ]);
});

test('line endings are no change, and an empty text has no lines', () => {
  expect(shown('a\r\nb\r\n', 'a\nb')).toEqual([]);
  expect(shown('', 'a')).toEqual(['1+a']);
});

test('two long texts with nothing in common are given up on', () => {
  expect(shown(lines(50_000, 'old'), lines(50_000, 'new'))).toBeUndefined();
});
