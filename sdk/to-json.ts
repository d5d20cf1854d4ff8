import { SignalboxError } from './errors';

/** A queue may well share its name with the value of some ROUTING_KEY, and masking that would misdirect the work. */
const addressFields = new Set(['queue', 'daemonName', 'kind']);

/** `JSON.stringify`, which would turn NaN and Infinity into null, made to refuse them and to name the field. */
export function toJson(body: unknown, mask?: (text: string) => string): string {
  const places = new Map<unknown, string>();
  return JSON.stringify(body, function (this: unknown, key, value: unknown) {
    if (typeof value === 'string') return mask && !addressFields.has(key) ? mask(value) : value;
    const unfit = typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value));
    if (!unfit && (typeof value !== 'object' || value === null)) return value;

    const above = places.get(this) ?? '';
    const field = Array.isArray(this) ? `${above}[${key}]` : above ? `${above}.${key}` : key;
    if (unfit) throw unfitNumber(field || 'body', value);
    places.set(value, field);
    return value;
  });
}

function unfitNumber(field: string, value: number | bigint): SignalboxError {
  const message = `${typeof value === 'bigint' ? 'A BigInt' : value} is not JSON. Send it as a string`;
  return new SignalboxError('invalid', `${field}: ${message}`, { errors: [{ field, message }] });
}
