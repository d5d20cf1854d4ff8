import * as z from 'zod';
import { Claim } from './attempt';
import { Flag, Id, Name, Origin, PageRequest, SearchText, Time } from './fields';
import { LabelFilter } from './labels';
import { limits } from './limits';
import { Signal } from './signal';
import { NewStore } from './workspace';

export const DaemonState = z.enum(['active', 'draining', 'drained', 'lost', 'superseded', 'stopped']);
export type DaemonState = z.infer<typeof DaemonState>;

export interface DaemonLife {
  stoppedAt: Date | null;
  supersededAt: Date | null;
  lostAt: Date | null;
  drainingSince: Date | null;
}

/** `nameHoldsLease` is about every generation of the name, and matters only during a drain. */
export function daemonState(daemon: DaemonLife, nameHoldsLease: boolean): DaemonState {
  if (daemon.stoppedAt) return 'stopped';
  if (daemon.supersededAt) return 'superseded';
  if (daemon.lostAt) return 'lost';
  if (daemon.drainingSince) return nameHoldsLease ? 'draining' : 'drained';
  return 'active';
}

export const isActive = (daemon: DaemonLife) => daemonState(daemon, false) === 'active';
/** Whether it can still be given signals. */
export const isAlive = (daemon: DaemonLife) => !daemon.stoppedAt && !daemon.supersededAt && !daemon.lostAt;

/** Whether the next generation of its name starts drained. */
export const passesOnDrain = (daemon: { drainingSince: Date | null; drainRestart: boolean }) =>
  daemon.drainingSince !== null && !daemon.drainRestart;

/** The queue and pin conditions of `servedBy`, for rows in memory. A pinned task needs the name as well as the queue. */
export const serves = (
  daemon: { name: string; queues: string[] },
  task: { queue: string; daemonName: string | null },
) => daemon.queues.includes(task.queue) && (task.daemonName ?? daemon.name) === daemon.name;

export const Daemon = z
  .object({
    id: z.string(),
    name: z.string(),
    generation: z.int(),
    state: DaemonState,
    queues: z.array(z.string()),
    predecessorId: z.string().nullable(),
    parentId: z.string().nullable(),
    host: z.string().nullable(),
    version: z.string().nullable(),
    labels: z.record(z.string(), z.string()),
    holding: z.int().describe('How many attempts it has open'),
    sickIn: z.array(z.string()).describe('The queues that it is kept from, because their tasks fail on it'),
    drain: z
      .object({
        since: Time,
        reason: z.string(),
        deadlineAt: Time.nullable(),
        until: Time.nullable().describe('When it ends by itself'),
        restart: z.boolean(),
      })
      .nullable(),
    createdAt: Time,
    lastSeenAt: Time,
    lostAt: Time.nullable(),
    stoppedAt: Time.nullable(),
    supersededAt: Time.nullable(),
    origin: Origin.nullable(),
  })
  .meta({ id: 'Daemon' });
export type Daemon = z.infer<typeof Daemon>;

export const NewDaemon = z.strictObject({
  name: Name,
  queues: z.array(Name).max(100),
  parentId: Id.nullish(),
  host: Name.nullish(),
  version: Name.nullish(),
  labels: z
    .record(Name, z.string().max(limits.titleLength))
    .refine((labels) => Object.keys(labels).length <= 100, 'More than 100 labels')
    .default({}),
  store: NewStore.optional().describe(
    'Where it keeps branches or conversations, which tasks then come back to',
  ),
  signalsWaitForTask: z
    .boolean()
    .default(false)
    .describe('It reads signals only as part of a task, so while it is idle they stay open'),
});
export type NewDaemon = z.input<typeof NewDaemon>;

export const DaemonFilter = z.strictObject({
  state: DaemonState.optional(),
  newest: Flag.optional().describe('Only the newest generation of each name'),
  name: Name.optional(),
  queue: Name.optional(),
  host: Name.optional(),
  version: Name.optional(),
  label: LabelFilter.optional(),
  sourceId: Id.optional(),
  q: SearchText.optional().describe('Searches names, hosts and versions'),
});
export type DaemonFilter = z.output<typeof DaemonFilter>;

export const DaemonQuery = PageRequest.extend(DaemonFilter.shape);

export const PollRequest = z.strictObject({
  maxTasks: z.int().min(0).max(limits.batchItems).default(1).describe('0 asks for signals only'),
  waitMs: z
    .int()
    .min(0)
    .max(limits.pollWaitMs)
    .default(0)
    .describe('At most half the daemon timeout is waited'),
});
export type PollRequest = z.input<typeof PollRequest>;

const Orders = z.object({
  state: DaemonState,
  exit: z.boolean().describe('Finish what you hold, then leave'),
});
export type Orders = z.infer<typeof Orders>;

export const PollAnswer = Orders.extend({ claims: z.array(Claim), signals: z.array(Signal) });
export type PollAnswer = z.infer<typeof PollAnswer>;

const AttemptIds = z
  .array(Id)
  .max(10 * limits.batchItems)
  .default([]);

export const Heartbeat = z.strictObject({
  attemptIds: AttemptIds.describe(
    'All that it is running. Leaving out an aborted one says that it has stopped',
  ),
});

export const Goodbye = z.strictObject({
  stillRunning: AttemptIds.describe(
    'Attempts that it could not stop. Their tasks wait for the lease to run out',
  ),
});

export const HeartbeatAnswer = Orders.extend({
  abort: z.array(z.string()).describe('Attempts that are no longer yours'),
});
export type HeartbeatAnswer = z.infer<typeof HeartbeatAnswer>;
