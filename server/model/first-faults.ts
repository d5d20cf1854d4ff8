import * as z from 'zod';

/** How many fields at fault a refusal names. */
export const shownFaults = 10;

/**
 * Cuts each list and record of the input off after its first few bad items. Zod describes every bad item, at
 * several hundred bytes each, so a megabyte of them would take gigabytes. Valid input comes back untouched, and
 * input that was cut still holds those bad items, so it cannot pass. A list inside a union is not reached.
 */
export function upToFirstFaults(schema: z.core.$ZodType, input: unknown): unknown {
  if (typeof input !== 'object' || input === null) return input;
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if ('innerType' in def) return upToFirstFaults(def.innerType, input);
  if (def.type === 'pipe') return upToFirstFaults(def.in, input);
  if (Array.isArray(input)) return def.type === 'array' ? cutList(def.element, input) : input;

  const fields = input as Record<string, unknown>;
  if (def.type === 'record') return cutRecord(def.keyType, def.valueType, fields);
  if (def.type !== 'object') return input;
  const changes = Object.entries(def.shape).flatMap(([name, field]) => {
    const cut = upToFirstFaults(field, fields[name]);
    return cut === fields[name] ? [] : [[name, cut] as const];
  });
  return changes.length > 0 ? { ...fields, ...Object.fromEntries(changes) } : input;
}

function cutList(itemSchema: z.core.$ZodType, items: unknown[]): unknown[] {
  const kept = [];
  let faults = 0;
  for (const item of items) {
    const cut = upToFirstFaults(itemSchema, item);
    kept.push(cut);
    if (!z.validate(itemSchema, cut) && (faults += 1) === shownFaults) break;
  }
  return faults > 0 ? kept : items;
}

function cutRecord(
  keySchema: z.core.$ZodType,
  valueSchema: z.core.$ZodType,
  fields: Record<string, unknown>,
) {
  const kept: [string, unknown][] = [];
  let faults = 0;
  for (const key of Object.keys(fields)) {
    const cut = upToFirstFaults(valueSchema, fields[key]);
    kept.push([key, cut]);
    if (!(z.validate(keySchema, key) && z.validate(valueSchema, cut)) && (faults += 1) === shownFaults) break;
  }
  return faults > 0 ? Object.fromEntries(kept) : fields;
}
