import { parseKeepingDigits } from '../../model/json';

// The gateway reads bodies only to record them, and must pass on what it does not understand. So these never throw.

export type Fields = Record<string, unknown>;

export const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const fields = (value: unknown): Fields => (isFields(value) ? value : {});
export const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const text = (value: unknown): string => (typeof value === 'string' ? value : '');

export function parseJson(json: string): unknown {
  try {
    return parseKeepingDigits(json);
  } catch {
    return undefined;
  }
}

export function parseFields(json: string): Fields | undefined {
  const value = parseJson(json);
  return isFields(value) ? value : undefined;
}

/** A string as it is, and anything else as JSON. */
export function show(value: unknown, replacer?: (key: string, value: unknown) => unknown): string {
  try {
    return typeof value === 'string' ? value : JSON.stringify(value ?? null, replacer);
  } catch {
    return '(nested too deep to record)';
  }
}
