import * as z from 'zod';
import { limits } from '../../model/limits';
import { namesSecret } from '../../provenance/otlp/fields';

// A malformed part is passed on as it is, so that the reader of OTLP names it and skips only that span.
export const Fields = z.record(z.string(), z.unknown()).catch({});
export const Items = z.custom<unknown[]>(Array.isArray).catch([]);

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;

/** Plain JSON as OTLP's attributes. Some tools nest what the conventions name with dots, so nesting is flattened. */
export function keyValuesOf(attributes: object, prefix = ''): object[] {
  return Object.entries(attributes).flatMap(([name, value]: [string, unknown]) => {
    const key = prefix + name;
    // The reader masks it by this name.
    if (namesSecret.test(key)) return { key };
    const isNested = isObject(value) && (!Array.isArray(value) || value.some(isObject));
    // A prefix is copied for each value below it, so a long one would make a small file large.
    if (isNested && key.length < limits.nameLength) return keyValuesOf(value, `${key}.`);
    if (Array.isArray(value) && !isNested) return { key, value: { arrayValue: { values: value } } };
    return { key, value: isNested ? JSON.stringify(value) : value };
  });
}

/** One OTLP resource with these spans. */
export const resourceOf = (attributes: object, spans: unknown[]) => ({
  resource: { attributes: keyValuesOf(attributes) },
  scopeSpans: [{ spans }],
});
