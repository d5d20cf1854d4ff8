import * as z from 'zod';
import { limits } from './limits';
import { jsonBytes, textBytes } from './text';

const tooLarge = { message: 'Larger than 1 MiB', params: { tooLarge: true } };
const notBlank = (text: string) => text.trim() !== '';

export const Id = z.string().min(1).max(limits.nameLength);
export const Ids = z.array(Id).max(limits.batchItems);

/** The name of a queue, daemon, tool, scope or kind of signal. */
export const Name = z
  .string()
  .trim()
  .min(1, 'Must not be blank')
  .max(limits.nameLength)
  .regex(/^\P{Cc}*$/u, 'Must not hold control characters');

export const Title = z.string().max(limits.titleLength).refine(notBlank, 'Must not be blank');
export const Prose = z.string().max(limits.proseLength).refine(notBlank, 'Must not be blank');
export const LongText = z.string().refine((text) => textBytes(text) <= limits.valueBytes, tooLarge);

/** Any JSON, as an agent or a user gave it. */
export const Value = z.unknown().refine((value) => jsonBytes(value) <= limits.valueBytes, tooLarge);

export const Time = z.iso.datetime();
export const TimeWithOffset = z.iso.datetime({ offset: true, abort: true }).refine((time) => {
  const year = new Date(time).getUTCFullYear();
  return year >= 1970 && year <= 9999;
}, 'Must be in the years 1970 to 9999, in UTC');

/** A duration that is kept as a setting of its task or signal: at most 24 days. */
export const Milliseconds = z.int32().min(0);
const tenYearsMs = 10 * 365 * 86_400_000;
/** A duration that only sets a deadline. */
export const DeadlineMs = z.int().min(0).max(tenYearsMs);

/** A boolean that may also come from a query string. */
export const Flag = z.union([z.boolean(), z.stringbool()], 'Must be true or false');
export const SearchText = z.string().max(limits.nameLength);

export const ById = z.strictObject({ id: Id });
export const Nothing = z.strictObject({});

export const PageRequest = z.strictObject({
  limit: z.coerce.number<number | string>().int().min(1).max(limits.pageItems).default(50),
  cursor: Id.optional(),
});
export type PageRequest = z.infer<typeof PageRequest>;

/** For a list whose rows are numbered. */
export const NumberedPageRequest = PageRequest.extend({
  cursor: z
    .string()
    .regex(/^\d{1,9}$/, 'Not a cursor of this list')
    .transform(Number)
    .optional(),
});

/** For a short list that most callers want whole. */
export const FullPageRequest = NumberedPageRequest.extend({
  limit: NumberedPageRequest.shape.limit.unwrap().default(limits.pageItems),
});

export const items = <Item extends z.ZodType>(item: Item) => z.object({ items: z.array(item) });
export const page = <Item extends z.ZodType>(item: Item) =>
  items(item).extend({ nextCursor: z.string().nullable() });
export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
}

/** Where a mirrored record comes from, with its id and status there. Null on our own work. */
export const Origin = z
  .object({ sourceId: z.string(), id: z.string(), status: z.string().nullable() })
  .meta({ id: 'Origin' });
