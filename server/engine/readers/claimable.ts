import { limits } from '../../model/limits';
import { duration, plural } from '../../model/text';
import { faultOf, quoted, times } from '../../model/words';
import { type Daemon, Prisma, type Task } from '../../platform/generated/client';
import { type Holder, holderOfKey, keyFreeAt, keyIsHeld, standsInLine } from './concurrency-keys';
import { neededStore } from './workspace';

const { sql, join, raw } = Prisma;

type Explained = Pick<Task, 'queue' | 'consecutiveFailures' | 'lastError' | 'concurrencyKey'>;

/** A reason why a ready task cannot be claimed. All its SQL is about `task t`. */
interface Obstacle {
  /** For an obstacle with no known end, such as a pause or a held key: the condition under which it applies. */
  holds?: Prisma.Sql;
  /** For an obstacle that passes by itself: when it does. Null on the tasks that it does not concern. */
  until?: Prisma.Sql;
  /** The queues that it closes to all but tasks on trial. A claim skips these without reading their backlog. */
  queues?: (now: Date) => Prisma.Sql;
  /** An expression whose text is passed to `explain`. */
  detail?: Prisma.Sql;
  explain: (task: Explained, found: { detail: string; left: string }) => string;
}

/** An object of times by queue. It does not depend on the task, so it is read once however long the backlog is. */
const providerHolds = sql`(SELECT jsonb_object_agg(queue, until)
  FROM (SELECT queue, max("holdsUntil") AS until FROM provider_refusal GROUP BY queue) holds)`;
const pausedQueues = sql`SELECT name FROM queue WHERE "pausedAt" IS NOT NULL`;

/** Whether a pause of its queue keeps `task t` from being claimed, or will once it is ready. */
export const isPaused = sql`t."sourceId" IS NULL AND NOT t.trial AND t.queue IN (${pausedQueues})`;

function describeHolder(detail: string): string {
  if (!detail) return 'a task in another queue';
  const { id, title, daemon, count } = JSON.parse(detail) as Holder;
  return `${quoted(title)} (${id}) on ${daemon}${count > 1 ? `, and ${plural(count - 1, 'other task')}` : ''}`;
}

/**
 * The only definition of "claimable": a ready task can be claimed unless one of these applies. The claim, the time at
 * which a waiting poll looks again, `why` and the queues' counts are all built from this table. `why` reports the
 * first that applies.
 */
const obstacles = {
  paused: {
    holds: isPaused,
    queues: () => pausedQueues,
    detail: sql`(SELECT "pauseReason" FROM queue WHERE name = t.queue)`,
    explain: ({ queue }, { detail }) => `Ready, but queue ${quoted(queue)} is paused: ${faultOf(detail)}`,
  },
  daily_cap: {
    // `capped_queues` is defined in the migration `caps`. It is called once, however long the backlog is.
    until: sql`CASE WHEN t."sourceId" IS NULL
      THEN ((SELECT jsonb_object_agg(name, until) FROM capped_queues()) ->> t.queue)::timestamptz END`,
    queues: (now) => sql`SELECT name FROM capped_queues() WHERE until > ${now}::timestamptz`,
    explain: ({ queue }, { left }) =>
      `Ready, but queue ${quoted(queue)} has reached its daily cap. Claims go on in ${left}, or when the cap is raised.`,
  },
  stopping: {
    until: sql`t."stoppingUntil"`,
    detail: sql`(SELECT d.name FROM attempt a JOIN daemon d ON d.id = a."daemonId" WHERE a.id = t."stoppingAttemptId")`,
    explain: (_, { detail, left }) =>
      `Its last attempt may still be running on ${detail}. It can be claimed once that daemon has let go, or in ${left}, when the lease runs out.`,
  },
  provider: {
    until: sql`CASE WHEN t."sourceId" IS NULL THEN (${providerHolds} ->> t.queue)::timestamptz END`,
    detail: sql`(SELECT error FROM provider_refusal WHERE queue = t.queue ORDER BY "holdsUntil" DESC, "taskId" LIMIT 1)`,
    explain: ({ queue }, { detail, left }) =>
      `Claims from ${quoted(queue)} wait for another ${left}, because a model's provider refuses calls: ${faultOf(detail)}`,
  },
  not_due: {
    until: sql`t."notBefore"`,
    explain: ({ consecutiveFailures, lastError }, { left }) =>
      consecutiveFailures > 0
        ? `It runs again in ${left}, after failing ${times(consecutiveFailures)}: ${faultOf(lastError)}`
        : `It is not due for another ${left}.`,
  },
  key_held: {
    holds: keyIsHeld,
    detail: holderOfKey('running'),
    explain: ({ concurrencyKey }, { detail }) =>
      `It waits its turn for the key ${quoted(concurrencyKey ?? '')}, which is held by ${describeHolder(detail)}.`,
  },
  key_stopping: {
    until: sql`nullif(${keyFreeAt}, 'infinity')`,
    detail: holderOfKey('stopping'),
    explain: ({ concurrencyKey }, { detail, left }) =>
      `The key ${quoted(concurrencyKey ?? '')} is still held by ${describeHolder(detail)}, whose attempt has ended but may still be running. It is free once that daemon has let go, or in ${left}, when the lease runs out.`,
  },
} satisfies Record<string, Obstacle>;

export interface FoundObstacle {
  name: keyof typeof obstacles;
  detail: string | null;
  until: string | null;
}

const all = Object.entries<Obstacle>(obstacles);
const each = (part: 'holds' | 'until') => all.flatMap(([, obstacle]) => obstacle[part] ?? []);
const applies = ({ holds, until }: Obstacle, now: Date) =>
  sql`(${holds ?? sql`${until} > ${now}::timestamptz`}) IS TRUE`;

/** Whether `task t` has no obstacle other than those that pass by themselves. */
export const waitsOnlyForTime = sql`(${join(each('holds'), ' OR ')}) IS NOT TRUE`;

/** When the last timed obstacle of `task t` passes, or passed. */
export const dueAt = sql`greatest(t."stateSince", ${join(each('until'))})`;

/** Whether `task t` could be claimed now by a daemon that serves it. */
export const claimable = (now: Date) => {
  const any = join(
    all.map(([, obstacle]) => applies(obstacle, now)),
    ' OR ',
  );
  return sql`t.state = 'ready' AND (${any}) IS NOT TRUE`;
};

/** The `FoundObstacle` of `task t`, or null. */
export function firstObstacle(now: Date): Prisma.Sql {
  const cases = all.map(([name, obstacle]) => {
    const { detail = raw('NULL'), until = raw('NULL') } = obstacle;
    return sql`WHEN ${applies(obstacle, now)}
      THEN json_build_object('name', ${name}::text, 'detail', ${detail}, 'until', ${until})`;
  });
  return sql`CASE WHEN t.state <> 'ready' THEN NULL ${join(cases, ' ')} END`;
}

export function explainObstacle(task: Explained, { name, detail, until }: FoundObstacle, now: Date): string {
  const left = duration(until ? Date.parse(until) - now.getTime() : 0);
  return obstacles[name].explain(task, { detail: detail ?? '', left });
}

/** The queues that `daemon d` is kept from, because their tasks fail on it and not on other daemons. */
export const sickQueues = sql`ARRAY(SELECT queue FROM sickness WHERE name = d.name AND d."sourceId" IS NULL ORDER BY 1)`;

export type Claimant = Pick<Daemon, 'name' | 'queues' | 'storeId'> & { sickIn: string[] };

/** The queues that a daemon claims from. `why` and the findings go by this too. */
export const claimedQueues = ({ queues, sickIn }: Claimant) =>
  queues.filter((queue) => !sickIn.includes(queue));

/** Whether it may be what kills its daemon. A daemon holds only one such task at a time, which shows which it is. */
export const runsApart = ({ deaths }: Pick<Task, 'deaths'>) => deaths >= limits.sharedDeaths;

const hasPlaceFor = (name: string) => sql`(t.deaths < ${limits.sharedDeaths} OR NOT EXISTS (
  SELECT FROM daemon holder JOIN attempt a ON a."daemonId" = holder.id AND a.outcome IS NULL
  WHERE holder.name = ${name} AND holder."supersededAt" IS NULL
    AND (SELECT deaths FROM task WHERE id = a."taskId") >= ${limits.sharedDeaths}))`;

/**
 * Conditions for the ready tasks that a daemon serves, split in three so that each can use an index. `inOpenQueue` is
 * applied to each queue in the SQL array `openQueues`, and `inLine` to each `line` of their long lines. `onTrial` finds
 * the tasks on trial in the daemon's other queues.
 */
export function servedBy(daemon: Claimant, now: Date) {
  const [{ name, storeId }, queues] = [daemon, claimedQueues(daemon)];
  const closed = all.flatMap(([, obstacle]) => obstacle.queues?.(now) ?? []);
  const openQueues = sql`ARRAY(SELECT unnest(${queues}::text[]) EXCEPT (${join(closed, ' UNION ')}))`;
  // Branches and conversations are local, so a task that has one goes only where it is. With `IS NOT TRUE` the
  // planner would expect hardly any task to pass, and might sort the whole backlog.
  const isHere = sql`CASE WHEN ${neededStore} <> ${storeId ?? ''} THEN false ELSE true END`;
  const mine = sql`t.state = 'ready' AND t."sourceId" IS NULL AND coalesce(t."daemonName", ${name}) = ${name}
    AND ${isHere} AND ${hasPlaceFor(name)}`;
  return {
    openQueues,
    inOpenQueue: (queue: Prisma.Sql) => sql`${mine} AND NOT t."inLongLine" AND t.queue = ${queue}`,
    inLine: sql`${mine} AND ${standsInLine}`,
    onTrial: sql`${mine} AND t.trial AND t.queue = ANY(${queues}::text[]) AND t.queue <> ALL(${openQueues})`,
  };
}
