import * as z from 'zod';
import { DeadlineMs, Flag, Id, Milliseconds, Name, PageRequest, Time, Value } from './fields';

export const SignalState = z.enum(['pending', 'delivered', 'acked', 'expired', 'superseded', 'cancelled']);
export type SignalState = z.infer<typeof SignalState>;
export type SignalOutcome = Exclude<SignalState, 'pending' | 'delivered'>;

export const isOpen = (signal: { state: SignalState }) =>
  signal.state === 'pending' || signal.state === 'delivered';

/** The kind of signal that the poke button and the sweep send. Its payload is `{message}`. */
export const pokeKind = 'poke';

/** The kind of signal that passes a person's comment to a running attempt. Its payload is `{text, feedbackId}`. */
export const commentKind = 'comment';

export const Address = z.union(
  [
    z.strictObject({ daemonName: Name }),
    z.strictObject({ daemonId: Id }),
    z.strictObject({ queue: Name }),
    z.strictObject({ taskId: Id }),
  ],
  'Must be exactly one of {daemonName}, {daemonId}, {queue} and {taskId}',
);
export type Address = z.infer<typeof Address>;

/** Only a question is addressed to people. */
export const AnyAddress = z.union([...Address.options, z.strictObject({ people: z.literal(true) })]);
export type AnyAddress = z.infer<typeof AnyAddress>;

export function describeAddress(to: AnyAddress): string {
  if ('people' in to) return 'people';
  if ('daemonName' in to) return to.daemonName;
  if ('daemonId' in to) return `daemon ${to.daemonId}`;
  return 'queue' in to ? `queue ${to.queue}` : `task ${to.taskId}`;
}

export const Signal = z
  .object({
    id: z.string(),
    kind: z.string(),
    to: AnyAddress,
    from: z.string(),
    sourceId: z.string().optional().describe('The source that it is a read-only copy from'),
    attemptId: z.string().optional().describe('The attempt that asked it, or that a comment was passed to'),
    payload: z.unknown(),
    state: SignalState,
    stale: z.boolean(),
    staleAfterMs: z.int(),
    staleAt: Time.describe('When it goes stale, if it is still open then and `staleAfterMs` is not 0'),
    createdAt: Time,
    ageMs: z.int(),
    expiresAt: Time.nullable(),
    endedAt: Time.nullable(),
    holderId: z.string().nullable().describe('The daemon that it was last delivered to'),
    deliveries: z.int(),
    pokes: z.int(),
    reply: z.unknown(),
    version: z.int(),
  })
  .meta({ id: 'Signal' });
export type Signal = z.infer<typeof Signal>;

export const defaultStaleAfterMs = 300_000;

/** For a question, which is a finding from the start, and a comment, which the next attempt gets in any case. */
export const neverStaleMs = 0;

export const NewSignal = z.strictObject({
  kind: Name,
  to: Address,
  payload: Value.optional(),
  staleAfterMs: Milliseconds.min(100).default(defaultStaleAfterMs),
  expiresInMs: DeadlineMs.min(1).nullish(),
});
export type NewSignal = z.input<typeof NewSignal>;

export const Acknowledgement = z.strictObject({
  daemonId: Id.optional().describe("The daemon that was given it. An attempt's token needs none"),
  reply: Value.optional(),
});

export const SignalFilter = z.strictObject({
  state: z.enum(['open', 'ended', ...SignalState.options]).optional(),
  stale: Flag.optional(),
  kind: Name.optional(),
  daemonName: Name.optional().describe('Addressed to this name, or to one of its generations'),
  taskId: Id.optional().describe('Addressed to this task'),
});
export type SignalFilter = z.output<typeof SignalFilter>;

export const SignalQuery = PageRequest.extend({
  ...SignalFilter.shape,
  order: z.enum(['oldest', 'newest']).default('oldest'),
});
