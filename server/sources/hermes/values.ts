import { parseKeepingDigits } from '../../model/json';
import { limits } from '../../model/limits';
import { clip } from '../../model/text';

const latestMs = Date.UTC(2100, 0);
const isoWithoutOffset = /^\d{4}-\d\d-\d\d[T ][\d:.]+$/;

/** Unix seconds or milliseconds, or ISO 8601, which is UTC unless it says otherwise. Anything else is null. */
export function parseTime(value: string | null): Date | null {
  const text = value?.trim() ?? '';
  const ms = /^\d{4}-/.test(text)
    ? Date.parse(isoWithoutOffset.test(text) ? `${text}Z` : text)
    : Number(text) * (/^\d{13}$/.test(text) ? 1 : 1000);
  return ms > 0 && ms < latestMs ? new Date(ms) : null;
}

export function parseWhole(value: string | null): number | null {
  const number = Math.trunc(Number(value ?? NaN));
  return Math.abs(number) < 2 ** 31 ? number : null;
}

/** Well inside `limits.jsonDepth`, since a stored value sits a few levels down in its row. */
const maxDepth = limits.jsonDepth / 2;

const isDeeperThan = (value: unknown, levels: number): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (levels === 0 || Object.values(value).some((item) => isDeeperThan(item, levels - 1)));

/** Parses JSON. Text that is not JSON, or is too long or too deep to store as JSON, stays text. */
export function parseJson(text: string | null): unknown {
  if (text === null) return null;
  if (text.length > limits.proseLength) return clip(text, limits.proseLength);
  try {
    const value: unknown = parseKeepingDigits(text);
    return isDeeperThan(value, maxDepth) ? text : value;
  } catch {
    return text;
  }
}

/** One field of a payload as text, if the payload has it. */
export function field(payload: unknown, name: string): string | null {
  const value = (payload as Record<string, unknown> | null | undefined)?.[name];
  return ['string', 'number', 'boolean'].includes(typeof value) ? String(value).trim() || null : null;
}

export const latest = (first: Date, ...others: (Date | null | undefined)[]) =>
  others.reduce<Date>((last, time) => (time && time > last ? time : last), first);
