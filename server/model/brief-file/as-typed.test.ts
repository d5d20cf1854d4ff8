import { afterEach, expect, test, vi } from 'vitest';
import * as z from 'zod';
import { NewBrief } from '../brief';
import { SiblingTask } from '../task';
import { asTyped } from './as-typed';
import { localTime } from './local-time';
import { readBrief } from './read-brief';
import { readYaml } from './read-yaml';

const read = (yaml) => readBrief(`---\n${yaml}\n---\n# A`, 'a.md', 'work');
const task = (line) => read(`tasks:\n  - title: T\n    ${line}`).tasks[0];

afterEach(() => void vi.unstubAllEnvs());

test('a brief as a person types it is the brief that the API takes', () => {
  const typed = read(`tags: [docs, 12345678901234567890]
Date: 2027-01-04
Queue: writing
max cost: $2.50
Tasks:
  - Read the code, all of it
  - 2027
  - Fix #12 and #13
  - Ref: outline
    Title: Outline # a comment
  - title: Write
    depends_on: outline
    timeout: 10m`);
  expect(typed).toEqual({
    title: 'A',
    body: '# A',
    maxCostUsd: 2.5,
    tasks: [
      { title: 'Read the code, all of it' },
      { title: '2027' },
      { title: 'Fix #12 and #13' },
      { title: 'Outline', ref: 'outline' },
      { title: 'Write', dependsOn: ['outline'], timeoutMs: 600_000 },
    ].map((fields) => ({ ...fields, queue: 'writing' })),
  });
  expect(NewBrief.safeParse(typed).error).toBeUndefined();
});

test.for([
  ['dependsOn: a, b', { dependsOn: ['a', 'b'] }],
  ['dependsOn: ["a, b"]', { dependsOn: ['a, b'] }],
  ['Depends On: 1.10', { dependsOn: ['1.10'] }],
  ['depends-on:', { dependsOn: [] }],
  ['timeoutMs: 1500', { timeoutMs: 1500 }],
  ['timeout_ms: 2h', { timeoutMs: 7_200_000 }],
  ['lease: 1 hour 30 minutes', { leaseMs: 5_400_000 }],
  ['RETRY_DELAY: 0', { retryDelayMs: 0 }],
  ['max_tokens: 100_000', { maxTokens: 100_000 }],
  ['priority: "-5"', { priority: -5 }],
  [
    'payload: {depends_on: a, timeout: 10m, n: 1.50}',
    { payload: { depends_on: 'a', timeout: '10m', n: 1.5 } },
  ],
])('%s', ([line, fields]) => {
  expect(task(line)).toEqual({ title: 'T', queue: 'work', ...fields });
});

test('front matter that was copied from a page or a terminal is read as it looks', () => {
  const yaml = 'tasks:\n  - title: Plan\n    queue: other';
  for (const copied of [yaml.replaceAll(' ', '\u00a0'), yaml.replace(/\w+:/g, '\x1b[36m$&\x1b[0m')])
    expect(read(copied).tasks).toEqual([{ title: 'Plan', queue: 'other' }]);
});

test('every field of a task is known in snake case', () => {
  for (const field of Object.keys(SiblingTask.shape)) {
    const typed = field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    expect(Object.keys(asTyped(SiblingTask, { [typed]: null }))).toEqual([field]);
  }
});

test.for([
  ['needs_approval: yes', { needsApproval: true }],
  ['needsApproval: No', { needsApproval: false }],
  ['labels: team=search, tier=1', { labels: { team: 'search', tier: '1' } }],
  ['labels: [team=search, {tier: 1.0}]', { labels: { team: 'search', tier: '1.0' } }],
  ['labels: {Urgent: true}', { labels: { Urgent: 'true' } }],
  ['cool down: 1 day', { coolDownMs: 86_400_000 }],
  ['every: */5 9-17 * * MON,FRI # by day', { every: '*/5 9-17 * * MON,FRI' }],
  ['every: @daily', { every: '@daily' }],
  ['every: {Cron: 0 9 * * *}', { every: { cron: '0 9 * * *' } }],
])('%s is read by its schema alone', ([yaml, fields]) => {
  const schema = z.object({
    needsApproval: z.boolean().default(false),
    labels: z.record(z.string(), z.string()).optional(),
    coolDownMs: z.int(),
    every: z.union([z.string(), z.object({ cron: z.string() })]),
  });
  expect(asTyped(schema, readYaml(yaml, 'a.md'))).toEqual(fields);
});

test.for([
  ['2027-01-05', '2027-01-04T23:00:00.000Z', 'Tue 5 Jan 2027, 00:00 CET'],
  ['2027-01-05 09:00', '2027-01-05T08:00:00.000Z', 'Tue 5 Jan 2027, 09:00 CET'],
  ['2027-07-05T9:00:30', '2027-07-05T07:00:30.000Z', 'Mon 5 Jul 2027, 09:00:30 CEST'],
  ['2027-1-5 12am', '2027-01-04T23:00:00.000Z', 'Tue 5 Jan 2027, 00:00 CET'],
  ['2027-01-05 9:30 PM', '2027-01-05T20:30:00.000Z', 'Tue 5 Jan 2027, 21:30 CET'],
  ['2027-01-05 09:00 UTC', '2027-01-05T09:00:00.000Z', 'Tue 5 Jan 2027, 10:00 CET'],
  ['2027-01-05T09:00:00.25-05:30', '2027-01-05T14:30:00.250Z', 'Tue 5 Jan 2027, 15:30 CET'],
  // The clocks skip this hour.
  ['2027-03-28 02:30', '2027-03-28T01:30:00.000Z', 'Sun 28 Mar 2027, 03:30 CEST'],
])('in Berlin, %s is %s', ([typed, time, printed]) => {
  vi.stubEnv('TZ', 'Europe/Berlin');
  expect(task(`notBefore: ${typed}`).notBefore).toBe(time);
  expect(localTime(time)).toBe(printed);
});

test.for([
  ['depends_no: a', 'tasks[0].depends_no: Unknown field. Did you mean dependsOn?'],
  ['timout: 10m', 'Did you mean timeout?'],
  ['colour: red', 'Unknown field. The fields are title, '],
  ['tags: a', 'tasks[0].tags: Unknown field.'],
  ['timeout: 600', 'tasks[0].timeout: Give a duration with its unit, such as 90s, 10m or 2h, not "600".'],
  ['timeout: 3 months', 'Give a duration'],
  ['timeout: 1m\n    timeoutMs: 5', 'tasks[0].timeoutMs: The same field as timeout.'],
  ['notBefore: 01/05/2027', 'tasks[0].notBefore: Give a time such as'],
  ['notBefore: 2027-02-30', 'Give a time'],
  ['notBefore: 2027-01-05 09:00 EST', 'Give a time'],
  [
    'hold: Wait: for me',
    'line 4: the front matter is not valid YAML. Line up the fields of a task, and put text',
  ],
])('%s is refused', ([line, message]) => {
  expect(() => task(line)).toThrow(message);
});

test.for([
  ['taks: [a]', 'a.md: taks: Unknown field. Did you mean tasks?'],
  ['timeout: 10m', 'timeout belongs to one of the tasks.'],
  ['tasks:\n  - Step 1: outline', 'If this line is a title, put it in quotes.'],
])('%j is refused with what to do', ([yaml, message]) => {
  expect(() => read(yaml)).toThrow(message);
});
