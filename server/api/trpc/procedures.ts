import { initTRPC, TRPCError } from '@trpc/server';
import type * as z from 'zod';
import { errorCodes, Refusal } from '../../model/errors';
import type { Context } from '../../platform/context';
import { idempotencyOf } from '../../platform/idempotency-key';
import { refusalOf } from '../../platform/refusal-of';
import { authorise, type Verb } from '../../platform/verb';
import type { Pace } from './pace';

interface ConsoleContext extends Context {
  pace: Pace;
  /** The request's `Idempotency-Key`. */
  keyHeader: string | string[] | undefined;
}

export const trpc = initTRPC.context<ConsoleContext>().create({
  isDev: false,
  sse: { ping: { enabled: true, intervalMs: 3000 }, client: { reconnectAfterInactivityMs: 8000 } },
  errorFormatter: ({ shape, error }) => ({
    ...shape,
    data: { ...shape.data, problem: error.cause instanceof Refusal ? error.cause.toProblem() : null },
  }),
});

const codes = {
  400: 'BAD_REQUEST',
  401: 'UNAUTHORIZED',
  402: 'PAYMENT_REQUIRED',
  403: 'FORBIDDEN',
  404: 'NOT_FOUND',
  409: 'CONFLICT',
  413: 'PAYLOAD_TOO_LARGE',
  422: 'UNPROCESSABLE_CONTENT',
  429: 'TOO_MANY_REQUESTS',
  500: 'INTERNAL_SERVER_ERROR',
  503: 'SERVICE_UNAVAILABLE',
  507: 'INTERNAL_SERVER_ERROR',
} as const;

/** The console is for people. Each verb goes on to check for the role that it needs. */
export const procedure = trpc.procedure.use(async ({ ctx, next }) => {
  try {
    authorise(ctx, ['viewer']);
    const result = await next();
    if (!result.ok) throw result.error.cause ?? result.error;
    return result;
  } catch (error) {
    const refusal = refusalOf(error, ctx.log);
    throw new TRPCError({
      code: codes[errorCodes[refusal.code].status],
      message: refusal.message,
      cause: refusal,
    });
  }
});

/** Gives the client a verb's input type. The verb itself does the parsing. */
function typed<Input extends z.ZodObject>() {
  return procedure.input((input) => {
    // React Query adds this to every page of an infinite query.
    const { direction: _, ...fields } = (input ?? {}) as Record<string, unknown>;
    return fields as Record<string, never> extends z.input<Input>
      ? z.input<Input> | undefined
      : z.input<Input>;
  });
}

export const query = <Input extends z.ZodObject, Output extends z.ZodType>(verb: Verb<Input, Output>) =>
  typed<Input>().query(({ ctx, input }) => ctx.pace.read(() => verb(ctx, input)));

export const mutation = <Input extends z.ZodObject, Output extends z.ZodType>(verb: Verb<Input, Output>) =>
  typed<Input>().mutation(({ ctx, path, input }) =>
    verb({ ...ctx, idempotency: idempotencyOf(ctx.keyHeader, path, input) }, input),
  );
