import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { invalid } from '../errors';
import { nearest } from '../nearest';
import { clip, parseDuration } from '../text';
import { readTime } from './local-time';
import { Numeral } from './read-yaml';

type Schema = z.core.$ZodType;
type Shape = Record<string, Schema>;
type Path = (string | number)[];

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Numeral);

/** What is left of a name without its case and separators. */
export const letters = (name: string) => name.toLowerCase().replace(/[\s_-]/g, '');

const withoutUnit = (field: string) => field.replace(/(Ms|Usd)$/, '');
const textOf = (value: unknown) =>
  value instanceof Numeral ? value.text : typeof value === 'string' ? value : undefined;
const fault = (path: Path, message: string) => invalid(clip(toDotPath(path), 200), message);
const commaSeparated = (text: string) => text.split(',').flatMap((part) => part.trim() || []);

function unwrap(schema: Schema): z.core.$ZodTypes['_zod']['def'] {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if ('innerType' in def) return unwrap(def.innerType);
  return def.type === 'pipe' ? unwrap(def.in) : def;
}

/**
 * Turns what a person typed into what the schema asks for, wherever only one thing can be meant. It goes by the schema
 * alone, so a new field needs nothing here. What it cannot place it leaves as it is, for the server to refuse.
 */
export function asTyped(schema: Schema, value: unknown, path: Path = []): unknown {
  const def = unwrap(schema);
  const text = textOf(value);
  switch (def.type) {
    case 'object':
      if (isRecord(value)) return readFields(def.shape, value, path);
      return text !== undefined && 'title' in def.shape ? { title: text } : value;
    case 'array':
      return listOf(def.element, value).map((item, index) => asTyped(def.element, item, [...path, index]));
    case 'record':
      return readRecord(def.valueType, value, path);
    case 'union': {
      const fitting = def.options.find((option) => (unwrap(option).type === 'object') === isRecord(value));
      return fitting ? asTyped(fitting, value, path) : value;
    }
    case 'string':
      if (text === undefined || !('format' in def) || def.format !== 'datetime') return text ?? value;
      return readTime(text) ?? refuse(path, text, 'a time such as 2027-01-05 or 2027-01-05 09:00');
    case 'number':
      return typeof value === 'string' ? (readNumber(value, path) ?? value) : value;
    case 'boolean':
      return z.stringbool().safeParse(text).data ?? value;
    default:
      return value;
  }
}

function refuse(path: Path, text: string, wanted: string): never {
  throw fault(path, `Give ${wanted}, not "${clip(text, 60)}".`);
}

function readFields(shape: Shape, given: Record<string, unknown>, path: Path): Record<string, unknown> {
  const names = new Map(
    Object.keys(shape).flatMap((field) =>
      [withoutUnit(field), field].map((name) => [letters(name), field] as const),
    ),
  );
  const typedAs = new Map<string, string>();
  const fields: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(given)) {
    const place = [...path, name];
    const field = names.get(letters(name));
    const schema = field && shape[field];
    if (!schema) {
      // YAML reads the title in "- Step 1: outline" as a field.
      const mayBeTitle = path.length > 0 && Object.keys(given).length === 1 && textOf(value) !== undefined;
      throw fault(place, `Unknown field.${advice(name, shape, mayBeTitle)}`);
    }
    if (typedAs.has(field)) throw fault(place, `The same field as ${typedAs.get(field)}. Keep one of them.`);
    typedAs.set(field, name);
    fields[field] = field.endsWith('Ms')
      ? readDuration(value, place, letters(name) === letters(field))
      : asTyped(schema, value, place);
  }
  return fields;
}

function advice(name: string, shape: Shape, mayBeTitle: boolean): string {
  const nearestOf = (fields: string[]) => {
    const known = new Map(
      fields.flatMap((field) => [withoutUnit(field), field]).map((one) => [letters(one), one]),
    );
    return known.get(letters(name)) ?? known.get(nearest(letters(name), known.keys()) ?? '');
  };
  const meant = nearestOf(Object.keys(shape));
  if (meant) return ` Did you mean ${meant}?`;
  for (const [field, schema] of Object.entries(shape)) {
    const list = unwrap(schema);
    const item = list.type === 'array' ? unwrap(list.element) : undefined;
    const inner = item?.type === 'object' && nearestOf(Object.keys(item.shape));
    if (inner) return ` ${inner} belongs to one of the ${field}.`;
  }
  if (mayBeTitle) return ' If this line is a title, put it in quotes.';
  return ` The fields are ${Object.keys(shape).join(', ')}.`;
}

function listOf(element: Schema, value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  if (value === null) return [];
  // Names are listed with commas, and a title may hold one.
  return typeof value === 'string' && unwrap(element).type !== 'object' ? commaSeparated(value) : [value];
}

/** Also from `a=b, c=d`, and from a list of such pairs or of `a: b`. */
function readRecord(schema: Schema, value: unknown, path: Path): unknown {
  const pairs = listOf(z.string(), value).flatMap((item): [string, unknown][] => {
    if (isRecord(item)) return Object.entries(item);
    const text = textOf(item) ?? JSON.stringify(item);
    const [, key, rest] = /^([^=]+)=(.*)$/.exec(text) ?? [];
    return key ? [[key.trim(), rest?.trim()]] : refuse(path, text, 'pairs such as team=search');
  });
  const record = new Map<string, unknown>();
  for (const [key, item] of pairs) {
    if (record.has(key)) throw fault([...path, key], 'Given twice. Keep one of them.');
    record.set(key, asTyped(schema, typeof item === 'boolean' ? String(item) : item, [...path, key]));
  }
  return Object.fromEntries(record);
}

/** A bare number has a unit only where the field's name states one. */
function readDuration(value: unknown, path: Path, namesUnit: boolean): unknown {
  const text = textOf(value);
  if (text === undefined) return value;
  const number = value instanceof Numeral ? value.toJSON() : readNumber(text, path);
  if (number !== undefined && (namesUnit || number === 0)) return number;
  const ms = number === undefined ? parseDuration(text) : NaN;
  return Number.isNaN(ms) ? refuse(path, text, 'a duration with its unit, such as 90s, 10m or 2h') : ms;
}

/** `"5"`, `100_000`, or `$2.50` for a cost. A comma could be either kind of separator, and is not read. */
function readNumber(text: string, path: Path): number | undefined {
  const digits = /cost/i.test(String(path.at(-1))) ? text.replace(/^\$/, '') : text;
  return /^-?\d+(_\d{3})*(\.\d+)?$/.test(digits) ? Number(digits.replaceAll('_', '')) : undefined;
}
