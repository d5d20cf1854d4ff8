import * as z from 'zod';
import { Name } from './fields';
import { limits } from './limits';

/** A queue's name, or the start of some names and a star. */
const QueuePattern = Name.refine(
  (pattern) => !pattern.slice(0, -1).includes('*'),
  'A * may stand only at the end, as in shop-*',
).refine((pattern) => pattern !== '*', 'To mean every queue, leave the limit out');

/** As a request gives it. Where it is stored or shown, an empty list means every queue. */
export const QueueLimit = z
  .array(QueuePattern)
  .min(1, 'Name at least one queue, or leave the limit out')
  .max(limits.batchItems)
  .describe('Limits it to these queues. A name that ends in * stands for all that begin so');

const matches = (pattern: string, queue: string) =>
  pattern.endsWith('*') ? queue.startsWith(pattern.slice(0, -1)) : queue === pattern;

/** `queue` may itself be a pattern, and is then inside the limit only if all that it matches is. */
export const inQueues = (limit: string[], queue: string) =>
  limit.length === 0 || limit.some((pattern) => matches(pattern, queue));

/** Whether one limit allows nothing that another does not. */
export const isWithin = (inner: string[], outer: string[]) =>
  outer.length === 0 || (inner.length > 0 && inner.every((pattern) => inQueues(outer, pattern)));

/** The same for two limits that differ only in order or repeats. */
export const inOrder = (limit: string[]) => [...new Set(limit)].sort();

/** What stored text about work in `queue` calls another task. One elsewhere may be another team's, and goes by its id. */
export const nameIn = (queue: string, task: { id: string; title: string; queue: string }) =>
  task.queue === queue ? task.title : task.id;
