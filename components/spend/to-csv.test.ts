import { expect, test } from 'vitest';
import { toUsage } from '../../server/model/spend';
import { toCsv } from './to-csv';

test('a name stays text in a spreadsheet, and an unknown cost is not 0', () => {
  const usage = toUsage([{ calls: 1, unpricedCalls: 1, inputTokens: 5 }]);
  const groups = [{ title: '=1+1, "x"', days: [{ day: '2026-01-02', usage, waste: toUsage() }] }];
  expect(toCsv({ by: 'brief', groups }).split('\r\n')[1]).toBe(`2026-01-02,"'=1+1, ""x""",,true,0,1,5,0`);
});

test('tokens that no call stated are not 0', () => {
  const usage = toUsage([{ calls: 2, uncountedCalls: 2 }]);
  const groups = [{ title: 'work', days: [{ day: '2026-01-02', usage, waste: toUsage() }] }];
  expect(toCsv({ by: 'queue', groups }).split('\r\n')[1]).toBe('2026-01-02,"work",,true,0,2,,');
});
