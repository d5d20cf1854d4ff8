import { expect, test } from 'vitest';
import * as z from 'zod';
import { NewBrief } from './brief';
import { NewDaemon } from './daemon';
import { parse } from './errors';
import { upToFirstFaults } from './first-faults';

const many = (count, item) => Array(count).fill(item);
const briefOf = (tasks) => ({ title: 'A', body: '', tasks });
const task = { title: 'A', queue: 'work' };
const labels = Object.fromEntries(many(5000).map((_, index) => [`label${index}`, index]));

test.for([
  ['numbers for ids', NewBrief, briefOf(many(1000, { ...task, dependsOn: many(1000, 1) })), 100],
  ['empty ids', NewBrief, briefOf(many(1000, { ...task, dependsOn: many(1000, '') })), 100],
  ['unknown fields', NewBrief, briefOf(many(1000, { ...task, prority: 1 })), 10],
  ['a record', NewDaemon, { name: 'a', queues: [], labels }, 10],
  ['a list with no limit', z.array(z.string()).optional(), many(100_000, 1), 10],
])('%s are described only so far', ([, schema, input, issues]) => {
  expect(schema.safeParse(upToFirstFaults(schema, input)).error.issues).toHaveLength(issues);
});

test('valid input is untouched, and a late fault keeps its place', () => {
  const valid = briefOf(many(1000, { ...task, dependsOn: many(20, 'a'), payload: many(20, 1) }));
  expect(upToFirstFaults(NewBrief, valid)).toBe(valid);
  expect(() => parse(NewBrief, briefOf([...many(999, task), { ...task, dependsOn: ['a', 1] }]))).toThrow(
    'tasks[999].dependsOn[1]:',
  );
});
