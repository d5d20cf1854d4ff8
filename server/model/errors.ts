import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { shownFaults, upToFirstFaults } from './first-faults';

export const errorCodes = {
  malformed: { status: 400, title: 'The request could not be read' },
  unauthenticated: { status: 401, title: 'A valid credential is needed' },
  spend_cap: { status: 402, title: 'A cap on spending is reached' },
  forbidden: { status: 403, title: 'This credential may not do that' },
  not_found: { status: 404, title: 'Not found' },
  lease_lost: { status: 409, title: 'The attempt has ended' },
  conflict: { status: 409, title: 'The target has moved on' },
  too_large: { status: 413, title: 'Past a size limit' },
  invalid: { status: 422, title: 'The request is not valid' },
  dependency_cycle: { status: 422, title: 'The dependencies form a cycle' },
  idempotency_mismatch: { status: 422, title: 'The idempotency key belongs to another request' },
  rate_limited: { status: 429, title: 'Too many requests' },
  internal: { status: 500, title: 'Signalbox failed' },
  unavailable: { status: 503, title: 'Signalbox is unavailable' },
  disk_full: { status: 507, title: "The server's disk has too little room" },
} as const;
export type ErrorCode = keyof typeof errorCodes;

const FieldError = z.object({ field: z.string(), message: z.string() });
export type FieldError = z.infer<typeof FieldError>;

/** RFC 9457 problem details. */
export const Problem = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: z.enum(Object.keys(errorCodes) as [ErrorCode, ...ErrorCode[]]),
    detail: z.string(),
    errors: z.array(FieldError).optional(),
  })
  .meta({ id: 'Problem' });
export type Problem = z.infer<typeof Problem>;

/** A request that Signalbox turns down. Its message is written for the caller. */
export class Refusal extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly errors?: FieldError[],
  ) {
    super(message);
  }

  toProblem(): Problem {
    const { code, message, errors } = this;
    return { type: `urn:signalbox:problem:${code}`, ...errorCodes[code], code, detail: message, errors };
  }
}

export const notFound = (noun: string, id: string) => new Refusal('not_found', `There is no ${noun} ${id}.`);

export const invalid = (field: string, message: string, code: ErrorCode = 'invalid') =>
  new Refusal(code, `${field}: ${message}`, [{ field, message }]);

/** Parses input, or refuses it in a way that names each field at fault. */
export function parse<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(upToFirstFaults(schema, input), {
    error: (issue) => (issue.code === 'invalid_type' && issue.input === undefined ? 'Required' : undefined),
  });
  if (parsed.success) return parsed.data;

  const { issues } = parsed.error;
  const errors = issues.flatMap(fieldErrors).slice(0, shownFaults);
  const tooLarge = issues.some((issue) => issue.code === 'custom' && issue.params?.tooLarge === true);
  const detail = errors.map(({ field, message }) => `${field}: ${message}`).join('; ');
  throw new Refusal(tooLarge ? 'too_large' : 'invalid', detail, errors);
}

function fieldErrors(issue: z.core.$ZodIssue): FieldError[] {
  if (issue.code !== 'unrecognized_keys') {
    return [{ field: toDotPath(issue.path) || 'body', message: issue.message }];
  }
  return issue.keys.slice(0, shownFaults).map((key) => ({
    field: toDotPath([...issue.path, key]),
    message: 'Unknown field',
  }));
}
