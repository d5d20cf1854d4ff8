import { z } from 'zod';
import { DaemonState, daemonState } from '../model/daemon';
import { SearchText } from '../model/fields';
import { SignalState } from '../model/signal';
import { TaskState } from '../model/task';
import { verb } from '../platform/verb';

const id = z.string();
const newest = { orderBy: { id: 'desc' }, take: 6 } as const;

export const search = verb({
  summary: 'Find tasks, briefs, daemons and signals by their words or by an id',
  allow: ['viewer'],
  input: z.strictObject({ q: SearchText.trim().min(1) }),
  output: z.object({
    tasks: z.array(z.object({ id, title: z.string(), queue: z.string(), state: TaskState })),
    briefs: z.array(z.object({ id, title: z.string() })),
    daemons: z.array(z.object({ id, name: z.string(), host: z.string().nullable(), state: DaemonState })),
    signals: z.array(z.object({ id, kind: z.string(), from: z.string(), state: SignalState })),
  }),
  async run({ db }, { q }) {
    const text = { contains: q.replace(/[\\%_]/g, '\\$&'), mode: 'insensitive' } as const;
    const [tasks, briefs, daemons, signals] = await Promise.all([
      db.task.findMany({
        where: {
          OR: [{ id: q }, { externalId: q }, { title: text }, { lastError: text }, { blockReason: text }],
        },
        select: { id: true, title: true, queue: true, state: true },
        ...newest,
      }),
      db.brief.findMany({
        where: { revisions: { some: { OR: [{ briefId: q }, { title: text }, { body: text }] } } },
        select: { id: true, title: true },
        ...newest,
      }),
      db.daemon.findMany({
        where: { OR: [{ id: q }, { supersededAt: null, OR: [{ name: text }, { host: text }] }] },
        include: { attempts: { where: { outcome: null }, select: { id: true }, take: 1 } },
        ...newest,
      }),
      db.signal.findMany({
        where: { OR: [{ id: q }, { endedAt: null, kind: text }] },
        select: { id: true, kind: true, from: true, state: true },
        ...newest,
      }),
    ]);
    return {
      tasks,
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
