import * as z from 'zod';
import { Time } from './fields';
import { Usage } from './spend';

/** The `service` of the spans that the gateway writes. */
export const gatewayService = 'signalbox-gateway';

/** `fresh` and `ambiguous` went to the upstream. `replayed` and `coalesced` got the answer of an earlier call. */
export const Decision = z.enum(['fresh', 'replayed', 'coalesced', 'ambiguous']);
export type Decision = z.infer<typeof Decision>;

const tokens = z.int().nullable().describe('0 if replayed or coalesced; null if the upstream did not say');
const excerpt = (what: string) =>
  z.string().nullish().describe(`${what}, clipped. The span has more. Retention removes both`);

/** One request to the gateway, recorded when it ended. */
export const ModelCalled = z.object({
  attemptId: z.string(),
  spanId: z.string().describe('For `GET /spans/{id}`'),
  originalSpanId: z.string().nullable().describe('The call whose answer it got, if not its own'),
  upstream: z.string(),
  path: z.string(),
  model: z.string().nullable(),
  stream: z.boolean(),
  decision: Decision,
  status: z.int().nullable().describe('The HTTP status of its answer, if one began'),
  error: z.string().nullable(),
  inputTokens: tokens,
  outputTokens: tokens,
  usage: Usage.nullish().describe('From the ledger, so a price that was given later is in it'),
  startedAt: Time,
  firstByteMs: z.int().nullable(),
  durationMs: z.int(),
  request: excerpt('The last message'),
  response: excerpt('The answer'),
});
export type ModelCalled = z.infer<typeof ModelCalled>;
