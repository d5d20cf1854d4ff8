import * as z from 'zod';
import { signalSearch } from '../engine/readers/signal';
import { DaemonState, daemonState } from '../model/daemon';
import { SearchText } from '../model/fields';
import { SignalState } from '../model/signal';
import { TaskState } from '../model/task';
import { wordsOf } from '../model/text';
import { escapeLike } from '../platform/database';
import type { Prisma } from '../platform/generated/client';
import { byId } from '../platform/group';
import { verb } from '../platform/verb';

const id = z.string();
const newest = { orderBy: { id: 'desc' }, take: 6 } as const;
const statesByUrgency: TaskState[][] = [['blocked'], ['waiting', 'ready', 'running'], ['done', 'cancelled']];

const FoundSignal = z.object({ id, kind: z.string(), from: z.string(), state: SignalState });

export const search = verb({
  summary: 'Find tasks, briefs, daemons and signals by their words or by an id',
  allow: ['viewer'],
  input: z.strictObject({ q: SearchText.trim().min(1) }),
  output: z.object({
    tasks: z.array(z.object({ id, title: z.string(), queue: z.string(), state: TaskState })),
    briefs: z.array(z.object({ id, title: z.string() })),
    daemons: z.array(z.object({ id, name: z.string(), host: z.string().nullable(), state: DaemonState })),
    signals: z.array(FoundSignal),
  }),
  async run({ db }, { q }) {
    const texts = wordsOf(q).map((word) => ({ contains: escapeLike(word), mode: 'insensitive' }) as const);
    const eachWord = <Where>(fieldsWith: (text: (typeof texts)[number]) => Where[]) => ({
      AND: texts.map((text) => ({ OR: fieldsWith(text) })),
    });
    const mentioned = eachWord((text) => [{ title: text }, { lastError: text }, { blockReason: text }]);
    const findTasks = (where: Prisma.TaskWhereInput) =>
      db.task.findMany({ where, select: { id: true, title: true, queue: true, state: true }, ...newest });

    const [tasks, briefs, daemons, signals] = await Promise.all([
      Promise.all([
        findTasks({ OR: [{ id: q }, { sourceId: { not: null }, externalId: q }] }),
        ...statesByUrgency.map((states) => findTasks({ state: { in: states }, ...mentioned })),
      ]),
      db.brief.findMany({
        where: {
          revisions: {
            some: { OR: [{ briefId: q }, eachWord((text) => [{ title: text }, { body: text }])] },
          },
        },
        select: { id: true, title: true },
        ...newest,
      }),
      db.daemon.findMany({
        where: {
          OR: [{ id: q }, { supersededAt: null, ...eachWord((text) => [{ name: text }, { host: text }]) }],
        },
        include: { attempts: { where: { outcome: null }, select: { id: true }, take: 1 } },
        ...newest,
      }),
      db.$queryRaw<z.infer<typeof FoundSignal>[]>`
        SELECT id, kind, "from", state::text FROM signal s
        WHERE id = ${q} OR ("endedAt" IS NULL AND ${signalSearch({ words: q })})
        ORDER BY id DESC LIMIT ${newest.take}`,
    ]);
    return {
      tasks: [...byId(tasks.flat()).values()].slice(0, newest.take),
      briefs,
      daemons: daemons.map((daemon) => ({
        id: daemon.id,
        name: daemon.name,
        host: daemon.host,
        state: daemonState(daemon, daemon.attempts.length > 0),
      })),
      signals,
    };
  },
});
