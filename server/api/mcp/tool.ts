import * as z from 'zod';
import type { CallerRole } from '../../model/access';
import { parse } from '../../model/errors';
import { Id, type Page } from '../../model/fields';
import type { Context } from '../../platform/context';
import { authorise } from '../../platform/verb';
import { type Answer, fits } from './answer';

export interface Tool {
  description: string;
  /** The roles of the verb behind it. */
  allow: CallerRole[];
  input: z.ZodObject;
  changes?: true;
  call: (ctx: Context, input: unknown) => Promise<Answer>;
}

/** A tool only calls verbs, with the caller's own context, so it can do nothing that the token cannot. */
export function tool<Input extends z.ZodObject>({
  run,
  ...rest
}: Omit<Tool, 'call' | 'input'> & {
  input: Input;
  run: (ctx: Context, input: z.output<Input>) => Promise<Answer>;
}): Tool {
  return {
    ...rest,
    async call(ctx, input) {
      authorise(ctx, rest.allow);
      return run(ctx, parse(rest.input, input ?? {}));
    },
  };
}

export const paging = {
  limit: z.int().min(1).max(100).default(20),
  cursor: Id.optional().describe('The `nextCursor` of the last answer'),
};

/** Asks for ever fewer items until they fit. To cut a page afterwards would make its cursor skip what was cut. */
export async function pageThatFits<Listed extends Page<unknown>>(
  limit: number,
  read: (limit: number) => Promise<Listed>,
): Promise<Answer> {
  const page = await read(limit);
  if (page.items.length > 1 && !fits(page)) return pageThatFits(Math.floor(page.items.length / 2), read);
  return { lead: page.nextCursor ? 'There is more: pass `nextCursor` as `cursor`.' : undefined, data: page };
}

/** A page of a list that is read whole, such as the steps of a trace. Its cursor is a position. */
export function sliceOf<Item>(all: Item[], limit: number, cursor = 0): Page<Item> & { total: number } {
  const end = cursor + limit;
  return {
    total: all.length,
    items: all.slice(cursor, end),
    nextCursor: end < all.length ? String(end) : null,
  };
}
