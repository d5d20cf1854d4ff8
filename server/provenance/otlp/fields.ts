import * as z from 'zod';
import type { Attributes } from '../../model/span';

/** In OTLP's JSON a field that is null or missing has its type's default. */
export const Text = z
  .string()
  .nullish()
  .transform((text) => text ?? '');
/** Its items are left unread, so that they can be counted first. */
export const List = z
  .custom<unknown[]>(Array.isArray, 'Must be a list')
  .nullish()
  .transform((items) => items ?? []);

/**
 * Hex by the standard, base64 from protobuf's general JSON mapping, and decimal from Python, where an id is an integer.
 * Their lengths tell them apart.
 */
export function idOfLength(bytes: number) {
  const hex = new RegExp(`^([0-9a-f]{${2 * bytes}})?$`, 'i');
  const base64 = new RegExp(`^[\\w+/-]{${Math.ceil((4 * bytes) / 3)}}={0,2}$`);
  function toHex(id: string): string | undefined {
    if (hex.test(id)) return id.toLowerCase();
    if (/^\d{1,39}$/.test(id) && BigInt(id) < 256n ** BigInt(bytes))
      return BigInt(id)
        .toString(16)
        .padStart(2 * bytes, '0');
    return base64.test(id) ? Buffer.from(id, 'base64').toString('hex') : undefined;
  }
  return Text.transform(toHex)
    .pipe(z.string(`Must be ${2 * bytes} hex digits`))
    .transform((id) => (/[^0]/.test(id) ? id : null));
}

/** Below the largest `bigint`, which falls in 2262. */
export const Nanoseconds = z
  .union(
    [z.string().regex(/^\d{1,20}$/), z.number().min(0).max(1e20).refine(Number.isInteger)],
    'Must be nanoseconds since 1970',
  )
  .nullish()
  // Past 2 ** 53 a number's binary value is not the digits that were written, which `String` gives back.
  .transform((value) => BigInt(String(value ?? 0)))
  .refine((value) => value < 9n * 10n ** 18n, 'Must be nanoseconds since 1970');

/** A number by the standard, and a name such as `SPAN_KIND_SERVER` in some exports. Unknown ones are the default. */
export const enumOf = <const Word extends string | null>(...words: [Word, ...Word[]]) =>
  z
    .unknown()
    .optional()
    .transform((value) => {
      const name = String(value).split('_').pop()?.toLowerCase();
      return words.find((word, number) => word === name || String(number) === name) ?? words[0];
    });

/** Each level of a value nests three or four OTLP messages, and protobuf decoders allow a depth of a hundred. */
const deepest = 32;

export const KeyValues = List.transform((pairs, check) => {
  try {
    return toAttributes(pairs, 0);
  } catch (error) {
    check.addIssue((error as Error).message);
    return z.NEVER;
  }
});

interface AnyValue {
  stringValue?: unknown;
  boolValue?: unknown;
  bytesValue?: unknown;
  intValue?: unknown;
  doubleValue?: unknown;
  arrayValue?: { values?: unknown[] };
  kvlistValue?: { values?: unknown[] };
}

/**
 * Attribute names that suggest a secret, since instrumentations record headers and settings as is. Token counts are
 * exempt.
 */
export const namesSecret =
  /(?:^|[._-])(?:authorization|cookie|password|secret|(?:api|secret|private|access)[_-]?key|(?:access|auth|api|bearer|refresh|session)[_-]?token)$/i;

// Parsed without Zod, because a span has tens of attributes, and a malformed one should be dropped without failing
// the span.
function toAttributes(pairs: unknown[], depth: number): Attributes {
  return Object.fromEntries(
    (pairs as ({ key?: unknown; value?: unknown } | null)[]).flatMap((pair) =>
      typeof pair?.key === 'string'
        ? [[pair.key, namesSecret.test(pair.key) ? '[masked]' : toValue(pair.value, depth)]]
        : [],
    ),
  );
}

function toValue(given: unknown, depth: number): unknown {
  if (depth > deepest) throw new Error(`Nested more than ${deepest} deep`);
  if (typeof given !== 'object' || given === null) return given ?? null;
  const { stringValue, boolValue, bytesValue, intValue, doubleValue, arrayValue, kvlistValue } =
    given as AnyValue;
  const itemsOf = ({ values }: { values?: unknown[] }) => (Array.isArray(values) ? values : []);
  if (arrayValue) return itemsOf(arrayValue).map((item) => toValue(item, depth + 1));
  if (kvlistValue) return toAttributes(itemsOf(kvlistValue), depth + 1);

  const value = intValue ?? doubleValue ?? stringValue ?? boolValue ?? bytesValue ?? null;
  if (typeof value === 'object') return null;
  if (intValue != null) return Number.isSafeInteger(Number(value)) ? Number(value) : `${value as number}`;
  if (doubleValue != null) return Number.isFinite(Number(value)) ? Number(value) : `${value as number}`;
  return value;
}
