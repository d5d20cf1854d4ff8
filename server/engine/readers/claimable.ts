import { duration } from '../../model/text';
import { faultOf, quoted, times } from '../../model/words';
import { type Daemon, Prisma, type Task } from '../../platform/generated/client';

const { sql, join, raw } = Prisma;

type Explained = Pick<Task, 'queue' | 'consecutiveFailures' | 'lastError'>;

/** A reason why a ready task cannot be claimed. All its SQL is about `task t`. */
interface Obstacle {
  /** A condition, for one that lasts until somebody ends it. */
  holds?: Prisma.Sql;
  /** A time, for one that passes by itself. Null on the tasks that it does not concern. */
  until?: Prisma.Sql;
  /** The queues in which it stops all but the tasks on trial, so that a claim need not read their backlog. */
  queues?: Prisma.Sql;
  /** Text for `explain`. */
  detail?: Prisma.Sql;
  explain: (task: Explained, found: { detail: string; left: string }) => string;
}

const pausedQueues = sql`SELECT name FROM queue WHERE "pausedAt" IS NOT NULL`;

/**
 * The one definition of "claimable": a ready task is, unless one of these stands in its way. The claim, the time at
 * which a waiting poll looks again, `why` and the queues' counts are all made from this table. `why` names the first.
 */
const obstacles = {
  paused: {
    holds: sql`t."sourceId" IS NULL AND NOT t.trial AND t.queue IN (${pausedQueues})`,
    queues: pausedQueues,
    detail: sql`(SELECT "pauseReason" FROM queue WHERE name = t.queue)`,
    explain: ({ queue }, { detail }) => `Ready, but queue ${quoted(queue)} is paused: ${faultOf(detail)}`,
  },
  stopping: {
    until: sql`t."stoppingUntil"`,
    detail: sql`(SELECT d.name FROM attempt a JOIN daemon d ON d.id = a."daemonId" WHERE a.id = t."stoppingAttemptId")`,
    explain: (_, { detail, left }) =>
      `Its last attempt may still be running on ${detail}. It can be claimed once that daemon has let go, or in ${left}, when the lease runs out.`,
  },
  not_due: {
    until: sql`t."notBefore"`,
    explain: ({ consecutiveFailures, lastError }, { left }) =>
      consecutiveFailures > 0
        ? `It runs again in ${left}, after failing ${times(consecutiveFailures)}: ${faultOf(lastError)}`
        : `It is not due for another ${left}.`,
  },
} satisfies Record<string, Obstacle>;

export interface FoundObstacle {
  name: keyof typeof obstacles;
  detail: string | null;
  until: string | null;
}

const all = Object.entries<Obstacle>(obstacles);
const each = (part: 'holds' | 'until' | 'queues') => all.flatMap(([, obstacle]) => obstacle[part] ?? []);
const applies = ({ holds, until }: Obstacle, now: Date) =>
  sql`(${holds ?? sql`${until} > ${now}::timestamptz`}) IS TRUE`;

/** Whether only time can stand in the way of `task t`. */
export const waitsOnlyForTime = sql`(${join(each('holds'), ' OR ')}) IS NOT TRUE`;

/** When the last obstacle that passes by itself is, or was, out of the way of `task t`. */
export const dueAt = sql`greatest(t."stateSince", ${join(each('until'))})`;

/** Whether `task t` lacks nothing but a daemon. */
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

type Claimant = Pick<Daemon, 'name' | 'queues'>;

/**
 * The ready tasks that a daemon serves, in two parts that each have an index. The first is read for each of
 * `openQueues`, which is an array. The second holds the tasks on trial in its other queues.
 */
export function servedBy({ name, queues }: Claimant) {
  const openQueues = sql`ARRAY(SELECT unnest(${queues}::text[]) EXCEPT (${join(each('queues'), ' UNION ')}))`;
  const mine = sql`t.state = 'ready' AND t."sourceId" IS NULL AND coalesce(t."daemonName", ${name}) = ${name}`;
  return {
    openQueues,
    inOpenQueue: (queue: Prisma.Sql) => sql`${mine} AND t.queue = ${queue}`,
    onTrial: sql`${mine} AND t.trial AND t.queue = ANY(${queues}::text[]) AND t.queue <> ALL(${openQueues})`,
  };
}
