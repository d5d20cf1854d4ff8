import { type ErrorCode, Refusal } from '../model/errors';
import type { EventBody } from '../model/event';
import type { IdKind } from '../model/ids';
import { inQueues } from '../model/queue-limit';
import type { Subject } from '../model/subjects';
import { type Db, rowsOf } from './database';
import { sqlState } from './sql-state';
import { Prisma } from './generated/client';
import type { Topic } from './hints';
import { newId } from './ids';
import { untilUnlocked } from './lock-waits';
import type { Platform } from './platform';

/** The task, daemon and so on that an event is filed under, which decide the traces that show it. */
export interface About {
  task?: { id: string; briefId: string | null; queue?: string };
  briefId?: string;
  daemonId?: string | null;
  signalId?: string;
  /** Who did it, where that is more exact than the caller's credential. */
  actor?: string;
}

export interface Tx {
  db: Db;
  /** The only queues that `db` holds, where it is a team's. Empty means all. */
  queues: string[];
  /** One instant for the whole transaction. */
  now: Date;
  actor: string;
  settings: Platform['settings'];
  newId: (kind: IdKind) => string;
  /** Appends an event, which commits together with the change that it describes. */
  record: (event: EventBody, about: About) => void;
  /** Publishes a hint once the transaction has committed. */
  hint: (topic: Topic) => void;
  /** Puts work off until all else is done, when no caller holds a copy of a row that it might change. */
  beforeCommit: (work: () => Promise<void>) => void;
}

/** The services, with the caller's limit to some queues where a request has one. */
type Caller = Platform & { principal?: { queues: string[] } };

/** A refusal that belongs in the trace. Its event is written although its transaction rolls back. */
export class RecordedRefusal extends Refusal {
  constructor(
    code: ErrorCode,
    message: string,
    readonly record: (tx: Tx) => void | Promise<void>,
  ) {
    super(code, message);
  }
}

/** What the console must reload after an event, by the first part of the event's kind. */
const subjectsOf: Record<string, Subject[]> = {
  brief: ['briefs'],
  task: ['tasks'],
  wait: ['tasks', 'signals'],
  attempt: ['tasks', 'daemons'],
  feedback: ['tasks'],
  signal: ['signals'],
  daemon: ['daemons'],
  queue: ['queues'],
  action: ['actions', 'tasks', 'signals', 'daemons', 'queues'],
};

const deadlock = '40P01';
const maxTries = 5;

/**
 * Locks are taken in this order: schedules, daemon names, daemons, tasks, concurrency keys, attempts, signals, queues, totals of spend; and
 * rows of one kind by id. A move that follows an edge (to a dependent, or to a task that waits for a signal) cannot
 * keep to that, so the loser of a deadlock is run again, as is one that finds a lock taken for long. `work` must have no effect outside `tx`.
 */
export async function transact<Result>(
  services: Caller,
  actor: string,
  work: (tx: Tx) => Promise<Result>,
): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await untilUnlocked(() => runOnce(services, actor, work));
    } catch (error) {
      if (sqlState(error) === deadlock && tries < maxTries) continue;
      if (error instanceof RecordedRefusal) await runOnce(services, actor, (tx) => error.record(tx));
      throw error;
    }
  }
}

/** Does the work and rolls it back, which makes a preview exactly what applying would do. */
export async function transactAndRollBack<Result>(
  services: Caller,
  actor: string,
  work: (tx: Tx) => Promise<Result>,
): Promise<Result> {
  const rollBack = new Error('The rehearsal is over');
  let result: Result | undefined;
  await transact(services, actor, async (tx) => {
    result = await work(tx);
    await sendDeferred(tx);
    throw rollBack;
  }).catch((error: unknown) => {
    if (error !== rollBack) throw error;
  });
  return result as Result;
}

/** Sends the writes that are waiting for a statement to go with, and fails if one of them does. */
export const sendDeferred = ({ db }: Tx) => db.$executeRaw`SELECT`;

/** For an answer that takes several reads, which must agree with each other. */
export const snapshot = <Result>({ db }: Pick<Platform, 'db'>, read: (db: Db) => Promise<Result>) =>
  db.$transaction(read, 'REPEATABLE READ');

async function runOnce<Result>(services: Caller, actor: string, work: (tx: Tx) => Result | Promise<Result>) {
  const events: object[] = [];
  const lastSteps: (() => Promise<void>)[] = [];
  const [kinds, topics] = [new Set<string>(), new Set<Topic>()];

  const result = await services.db.$transaction(async (db) => {
    const now = services.clock.now();
    const result = await work({
      db,
      queues: services.queues,
      now,
      actor,
      settings: services.settings,
      newId: (kind) => newId(kind, now),
      hint: (topic) => topics.add(topic),
      beforeCommit: (step) => lastSteps.push(step),
      record({ kind, data }, { task, briefId = task?.briefId ?? undefined, daemonId, signalId, actor }) {
        // A change can reach another team's task through a dependency, and that team must not learn whose it was.
        if (task?.queue && !inQueues(services.principal?.queues ?? [], task.queue)) actor = 'signalbox';
        events.push({ kind, data, taskId: task?.id, briefId, daemonId, signalId, actor });
        kinds.add(kind);
      },
    });
    for (const step of lastSteps) await step();
    if (events.length > 0) {
      await db.$defer(Prisma.sql`
        INSERT INTO event (at, actor, kind, data, "briefId", "taskId", "daemonId", "signalId")
        SELECT ${now}::timestamptz, coalesce(actor, ${actor}), kind, data, "briefId", "taskId", "daemonId", "signalId"
        FROM ${rowsOf('event', events)}`);
    }
    return result;
  });

  for (const kind of kinds)
    for (const subject of ['traces' as const, ...(subjectsOf[kind.split('.')[0] ?? ''] ?? [])])
      topics.add(`changed:${subject}`);
  services.hints.publish([...topics]);
  return result;
}
