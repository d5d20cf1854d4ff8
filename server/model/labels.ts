import * as z from 'zod';
import { Name } from './fields';
import { limits } from './limits';

export type Labels = Record<string, string>;

export const TaskLabels = z.record(z.string(), Name.or(z.literal(''))).superRefine((labels, context) => {
  const keys = Object.keys(labels);
  if (keys.length > limits.taskLabels) context.addIssue(`More than ${limits.taskLabels} labels`);
  else if (keys.some((key) => Name.safeParse(key).data !== key || key.includes('=')))
    context.addIssue(`A label's key is a name of up to ${limits.nameLength} characters, without "="`);
});

const Selector = z
  .string()
  .trim()
  .max(limits.nameLength + 1 + limits.titleLength)
  .regex(/^[^=]/, 'Must be key=value, or a key');

/** A query string gives a list only where the parameter is repeated. */
export const LabelFilter = z
  .union(
    [Selector, z.array(Selector).min(1).max(limits.taskLabels)],
    'Must be key=value or a key, or a list of them',
  )
  .describe('`key=value`, or `key` for any value. Of several, all must match');

export const selectorsIn = (filter?: string | string[]) => [filter ?? []].flat();

/** Each label as `key=value`, in the order of the keys. */
export const labelPairs = (labels: Labels) =>
  Object.entries(labels)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, value]) => `${key}=${value}`);

/** Every selector that these labels match. */
export const selectorsOf = (labels: Labels) => [...Object.keys(labels), ...labelPairs(labels)];

export function splitSelector(selector: string): [key: string, value?: string] {
  const at = selector.indexOf('=');
  return at < 0 ? [selector] : [selector.slice(0, at), selector.slice(at + 1)];
}
