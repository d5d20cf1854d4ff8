import { InvalidArgumentError } from 'commander';

const unitMs: Record<string, number> = {
  ms: 1,
  s: 1000,
  sec: 1000,
  m: 60_000,
  min: 60_000,
  h: 3_600_000,
  d: 86_400_000,
};

/** `500ms`, `25s`, `10m`, `2h` or `1d`. A bare number is seconds. */
export function durationMs(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?(ms|s|sec|m|min|h|d)?$/.exec(text.trim().toLowerCase()) ?? [];
  if (!amount) throw new InvalidArgumentError('Give a duration such as 500ms, 25s, 10m or 2h.');
  return Math.round(Number(amount) * (unitMs[unit ?? 's'] ?? 1));
}

export const wholeNumber = (min: number, max: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
};

/** For a flag that may be given several times. */
export const repeated =
  <Value>(parse: (text: string) => Value) =>
  (text: string, earlier: Value[] = []) => [...earlier, parse(text)];
