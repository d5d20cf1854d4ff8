import { invalid } from '../model/errors';
import { limits } from '../model/limits';

/**
 * JSON from outside, made fit to store: secrets are masked, and what PostgreSQL would refuse (NUL, half a
 * surrogate pair) becomes U+FFFD, so that a stray byte never costs an agent its result.
 */
export function storable<Json>(value: Json, mask: (text: string) => string): Json {
  const text = (text: string) => mask(text).replaceAll('\0', '\uFFFD').toWellFormed();

  function walk(value: unknown, depth: number, field: string): unknown {
    if (typeof value === 'string') return text(value);
    if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value) || value instanceof Date)
      return value;
    if (depth > limits.jsonDepth) throw invalid(field || 'body', `Nested more than ${limits.jsonDepth} deep`);
    if (Array.isArray(value)) return value.map((item) => walk(item, depth + 1, field));
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [text(key), walk(item, depth + 1, field || key)]),
    );
  }

  return walk(value, 0, '') as Json;
}
