import fc from 'fast-check';
import { expect, test } from 'vitest';
import { essenceOfInput, essenceOfResult } from './call-likeness';
import { loopOf, noCalls, withCall } from './tool-loop';

const follow = (likenesses, gapMs = 1000, fields = {}) =>
  loopOf(
    [...likenesses].reduce((recent, likeness, index) => {
      const at = index * gapMs;
      const call = { likeness, hasResult: true, call: likeness, result: '', endedMs: at, seenMs: at };
      return withCall(recent, { ...call, ...fields });
    }, noCalls),
  );

test('the count is that of the cycle, of up to four calls, that the sequence ends in most often', () => {
  const roundsOf = (calls, length) => {
    const cycle = calls.slice(-length);
    let rounds = 0;
    while (calls.endsWith(cycle.repeat(rounds + 1)) && calls.length >= length * (rounds + 1)) rounds++;
    return rounds;
  };
  const text = fc.string({ unit: fc.constantFrom('a', 'b', 'c'), minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(text, text, fc.nat(12), (start, cycle, times) => {
      const calls = start + cycle.repeat(times);
      const expected = Math.max(...[1, 2, 3, 4].map((length) => roundsOf(calls, length)));
      expect(follow(calls)?.rounds ?? 1).toBe(expected);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a cycle is quoted from its first call, and dated from it', () => {
  for (const calls of ['xabcabc', 'xabcabca', 'xabcabcab'])
    expect(follow(calls)).toMatchObject({
      sinceMs: 1000,
      cycle: [{ call: 'a' }, { call: 'b' }, { call: 'c' }],
    });
});

test('calls a minute apart, or of which too little is known, are no loop', () => {
  expect(follow('a'.repeat(12), 59_000).rounds).toBe(12);
  expect(follow('a'.repeat(12), 60_000)).toBeNull();
  expect(follow('a'.repeat(12), 1000, { likeness: null })).toBeNull();
  expect(follow('a'.repeat(12), 1000, { hasResult: false })).toBeNull();
});

test.for([
  ['1 failed (412ms)', '1 failed (1.2s)'],
  ['1 failed in 0.31s', '1 failed in 1m 2.07s'],
  ['# duration_ms 51.2', '# duration_ms 148.903'],
  ['Start at 09:15:02\nDuration 1.20s', 'Start at 09:15:59\nDuration 980ms'],
  ['real\t0m1.204s', 'real\t0m0.998s'],
  ['Ran 3 tests in 0.004 seconds', 'Ran 3 tests in 0.012 seconds'],
  ['Date: Tue, 03 Mar 2026 10:00:01 GMT', 'Date: Tue, 03 Mar 2026 10:00:07 GMT'],
  ['2026-03-01T10:00:00.120Z refused', '2026-03-01T10:00:04.977Z refused'],
  ['Chunk ID: 3fa2c1\nWall time: 0.01 seconds', 'Chunk ID: 918277\nWall time: 0.20 seconds'],
  ['Chunk ID: abcdef\nexit 1', 'Chunk ID: 91a277\nexit 1'],
  ['(node:4411) Warning, pid 4411', '(node:4502) Warning, pid 4502'],
  ['<Job at 0x7f3a9c001230> in /tmp/tmpk2_x', '<Job at 0x7f11aa0456f0> in /tmp/tmp9qpw'],
  ['denied (req_011CTa8xk2LmQ9)', 'denied (req_011CTb3pp7ZzA1)'],
  ['request 6f1c1c0e-8a7b-4c1d-9e55-0d3b1c2a4f10', 'request 00000000-1111-4222-8333-444444444444'],
  [
    { ok: false, requestId: 'r17', elapsedMs: 12, at: 1772359200120 },
    { at: 1772359204977, elapsedMs: 340, requestId: 'r18', ok: false },
  ],
  ['{"error":"no\\n12ms","took":3}', '{ "took": 41, "error": "no\\n9ms" }'],
])('ids and times aside, %j is the same result', ([one, other]) => {
  expect(essenceOfResult(one)).toBe(essenceOfResult(other));
});

test.for([
  ['running, 41% done', 'running, 42% done'],
  ['step 7/120 after 14s', 'step 8/120 after 16s'],
  ['3 failed, 9 passed', '2 failed, 10 passed'],
  ['Error at src/a.ts:10:15', 'Error at src/a.ts:12:15'],
  ['copied 1048576 bytes', 'copied 2097152 bytes'],
  ['12 messages, 4 seats', '13 messages, 4 seats'],
  ['retried 3 times: 3', 'retried 3 times: 4'],
  ['valid: 17, paid: 3', 'valid: 17, paid: 4'],
  ['downloaded 120M', 'downloaded 121M'],
  [
    { status: 'queued', position: 9 },
    { status: 'queued', position: 8 },
  ],
  [
    { id: 'job-1', progress: 0.41 },
    { id: 'job-1', progress: 0.42 },
  ],
  [{ items: 5 }, { items: 6 }],
  ['queued', 'running'],
])('%j has moved on', ([one, other]) => {
  expect(essenceOfResult(one)).not.toBe(essenceOfResult(other));
});

test('an argument that says what is worked on stays, and one that is made anew for each call does not', () => {
  expect(essenceOfInput({ id: 'a1b2c3d4e5' })).not.toBe(essenceOfInput({ id: 'f6e5d4c3b2' }));
  expect(essenceOfInput({ day: '2026-03-01' })).not.toBe(essenceOfInput({ day: '2026-03-02' }));
  expect(essenceOfInput({ command: 'ls', description: 'Look', request_id: 1 })).toBe(
    essenceOfInput('{"request_id": 2, "description": "Look again", "command": "ls"}'),
  );
});
