import * as z from 'zod';
import { Outcome } from './attempt';
import { EventId, CommentedLine, FeedbackKind, FeedbackSource } from './feedback';
import { PageRequest, Time } from './fields';
import { ModelCalled } from './model-call';
import { AnyAddress } from './signal';
import { BlockCause, TaskState } from './task';

const text = z.string();
const count = z.int();
/** A small value whole, and a large one as the clipped text of its JSON. */
const excerpt = z.unknown();

const ofAttempt = z.object({ attemptId: text, number: count });
const attemptEnded = ofAttempt.extend({ error: text.nullable() });
const ofTurn = z.object({ attemptId: text, turnId: text, scope: text, number: count });
const ofSignal = z.object({ signalId: text, kind: text });
const ofDaemon = z.object({ name: text, generation: count });
const stateChanged = z.object({ from: TaskState });
const actionTaken = z.object({ actionId: text, type: text, reason: text, detail: text });

/** The codes of a call that is refused for what it holds. */
export const RefusedInputCode = z.enum(['malformed', 'too_large', 'invalid']);

/** The `data` of each kind of event. */
export const eventData = {
  'brief.created': z.object({ title: text, revision: count }),
  'brief.revised': z.object({ title: text, revision: count, note: text.nullable() }),
  'brief.reverted': z.object({ title: text, revision: count, note: text.nullable(), revertedTo: count }),

  'task.created': z.object({
    title: text,
    queue: text,
    state: TaskState,
    dependsOn: z.array(text),
    createdByAttemptId: text.nullable(),
  }),
  /** Its attempt asked for tasks that exist already, and was given those. */
  'task.reused': ofAttempt.extend({ taskIds: z.array(text) }),
  /** A person has supplied its result, which this attempt holds. */
  'task.completed': ofAttempt.extend({ result: excerpt }),
  'task.linked': z.object({ dependsOn: z.array(text) }),
  'task.readied': stateChanged,
  'task.deferred': stateChanged,
  'task.blocked': stateChanged.extend({ cause: BlockCause, reason: text }),
  'task.cancelled': stateChanged,
  'task.excused': z.object({ attemptIds: z.array(text), reason: text }),
  'task.reopened': z.object({ attemptId: text }),
  /** An undo has given it back the result of this attempt. */
  'task.restored': z.object({ attemptId: text }),
  'task.questioned': z.object({ dependencyId: text, attemptId: text }),

  'attempt.claimed': ofAttempt.extend({
    daemonId: text,
    daemon: ofDaemon,
    briefRevision: count.nullable(),
    dependencies: z.array(z.object({ id: text, attemptId: text })),
    feedbackIds: z.array(text),
    signalIds: z.array(text),
  }),
  'attempt.progressed': ofAttempt.extend({ note: text }),
  'attempt.saved': ofAttempt.extend({
    artifactId: text,
    name: text,
    bytes: count,
    sha256: text,
    mediaType: text,
  }),
  'attempt.completed': ofAttempt.extend({ result: excerpt }),
  'attempt.failed': attemptEnded,
  'attempt.timed_out': attemptEnded,
  'attempt.lease_expired': attemptEnded,
  'attempt.blocked': attemptEnded,
  'attempt.waited': attemptEnded,
  'attempt.released': attemptEnded,
  'attempt.undelivered': attemptEnded,
  'attempt.revoked': attemptEnded,
  'attempt.refused': ofAttempt.extend({
    call: text,
    code: z.enum(['lease_lost', ...RefusedInputCode.options]),
    outcome: Outcome.nullable().describe('Null if the attempt was open, and the call itself was at fault'),
    detail: text.optional(),
  }),

  'wait.satisfied': z.object({ attemptId: text, signalId: text }),
  'wait.expired': z.object({ attemptId: text, reason: text }),

  'turn.began': ofTurn.extend({ parentCallId: text.nullable(), feedbackIds: z.array(text) }),
  'call.staged': ofTurn.extend({
    callId: text,
    tool: text,
    key: text.nullable(),
    arguments: excerpt,
    duplicate: z.boolean(),
  }),
  'turn.committed': ofTurn.extend({
    summary: text.nullable(),
    results: z.array(z.object({ callId: text, ok: z.boolean(), output: excerpt })),
  }),
  'turn.rolled_back': ofTurn.extend({
    cause: text,
    detail: text,
    streak: count,
    falseDuplicate: z.boolean(),
    feedbackId: text.nullable(),
  }),

  'model.called': ModelCalled,

  'feedback.given': z.object({
    feedbackId: text,
    source: FeedbackSource,
    kind: FeedbackKind,
    text,
    attemptId: text.nullable(),
    eventId: text.nullable(),
    spanId: text.optional(),
    line: CommentedLine.optional(),
    score: z.number().optional(),
  }),
  'feedback.removed': z.object({ feedbackId: text }),

  'signal.sent': ofSignal.extend({ to: AnyAddress, payload: excerpt }),
  'signal.delivered': ofSignal.extend({ daemonId: text, deliveries: count }),
  'signal.flagged': ofSignal,
  'signal.poked': ofSignal.extend({ pokes: count }),
  'signal.acked': ofSignal.extend({ reply: excerpt }),
  'signal.expired': ofSignal,
  'signal.superseded': ofSignal,
  'signal.cancelled': ofSignal,

  'daemon.registered': ofDaemon.extend({ queues: z.array(text), host: text.nullable() }),
  'daemon.superseded': ofDaemon.extend({ successorId: text }),
  'daemon.lost': ofDaemon.extend({ lastSeenAt: Time }),
  'daemon.returned': ofDaemon,
  'daemon.sick': ofDaemon.extend({ queue: text, error: text, taskCount: count }),
  'daemon.recovered': ofDaemon.extend({ queue: text, reason: text }),
  'daemon.stopped': ofDaemon,

  'queue.paused': z.object({ queue: text, error: text, taskCount: count }),

  'action.applied': actionTaken,
  'action.undone': actionTaken,

  /** An event of a mirrored system, as that system wrote it. */
  'source.reported': z.object({ kind: text, payload: excerpt, attemptId: text.nullable() }),
};
export type EventKind = keyof typeof eventData;
export type EventData<Kind extends EventKind> = z.infer<(typeof eventData)[Kind]>;

/** An event's kind together with the data of that kind. */
export type EventBody = { [Kind in EventKind]: { kind: Kind; data: EventData<Kind> } }[EventKind];

const Envelope = z.object({
  id: text,
  at: Time,
  actor: text,
  briefId: text.nullable(),
  taskId: text.nullable(),
  daemonId: text.nullable(),
});
export type Event = z.infer<typeof Envelope> & EventBody;

export const Event = z
  .union(Object.entries(eventData).map(([kind, data]) => Envelope.extend({ kind: z.literal(kind), data })))
  .meta({ id: 'Event' }) as unknown as z.ZodType<Event>;

export const TraceQuery = PageRequest.extend({ cursor: EventId.optional() });
