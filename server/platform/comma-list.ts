import * as z from 'zod';

/** A variable that holds a list, as `a, b`. Unset, it is empty. */
export const commaList = (item: z.ZodType<string, string> = z.string()) =>
  z
    .string()
    .default('')
    .transform((text) => text.split(',').flatMap((word) => word.trim() || []))
    .pipe(z.array(item));
