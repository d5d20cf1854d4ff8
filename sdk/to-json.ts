import { SignalboxError } from './errors';

/**
 * Never masked: a queue's name may equal a secret variable's value, and masking it would send work to the wrong
 * address.
 */
const addressFields = new Set(['queue', 'daemonName', 'kind']);

/** `JSON.stringify`, which would turn NaN and Infinity into null and a Map into `{}`, made to refuse them and to name the field. */
export function toJson(body: unknown, mask?: (text: string) => string): string {
  const places = new Map<unknown, string>();
  return JSON.stringify(body, function (this: unknown, key, value: unknown) {
    if (typeof value === 'string') return mask && !addressFields.has(key) ? mask(value) : value;
    const unfit = typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value));
    const isCollection = value instanceof Map || value instanceof Set;
    if (!unfit && (typeof value !== 'object' || value === null)) return value;

    const above = places.get(this) ?? '';
    const field = Array.isArray(this) ? `${above}[${key}]` : above ? `${above}.${key}` : key;
    if (unfit) throw notJson(field, typeof value === 'bigint' ? 'A BigInt' : String(value), 'a string');
    if (isCollection) throw notJson(field, `A ${value.constructor.name}`, 'an object or an array');
    const sent = mask ? withMaskedKeys(value as object, mask) : value;
    places.set(sent, field);
    return sent;
  });
}

function withMaskedKeys(value: object, mask: (text: string) => string): object {
  if (Array.isArray(value) || Object.keys(value).every((key) => mask(key) === key)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [mask(key), item]));
}

function notJson(place: string, what: string, instead: string): SignalboxError {
  const [field, message] = [place || 'body', `${what} is not JSON. Send it as ${instead}`];
  return new SignalboxError('invalid', `${field}: ${message}`, { errors: [{ field, message }] });
}
