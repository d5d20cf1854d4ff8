import * as z from 'zod';
import { signalFilter } from '../engine/readers/signal';
import { Daemon } from '../model/daemon';
import { notFound } from '../model/errors';
import { ById, Time } from '../model/fields';
import { clip } from '../model/text';
import { idsOf } from '../platform/group';
import { verb } from '../platform/verb';
import { Generation, loadGenerations } from './generations';
import { loadSignalRows, SignalRow } from './signal-rows';
import { loadTaskRows, TaskRow } from './task-rows';

const shown = 50;
const some = <Item extends z.ZodType>(item: Item) => z.object({ items: z.array(item), total: z.int() });

const Holding = z.object({
  id: z.string(),
  number: z.int(),
  generation: z.int(),
  startedAt: Time,
  progressAt: Time.nullable(),
  progressNote: z.string().nullable(),
  task: TaskRow,
});

export const getDaemonDetail = verb({
  summary: 'A daemon, with what its name holds, what is pinned to it, and its inbox',
  allow: ['viewer'],
  input: ById,
  output: Generation.extend({
    labels: Daemon.shape.labels,
    newest: Daemon.pick({ id: true, generation: true }),
    holdings: some(Holding).describe(
      'The newest generation lists those of all, since a drain waits for them all',
    ),
    pinned: some(TaskRow),
    inbox: some(SignalRow),
    answered: z.array(SignalRow).describe('The last few signals that it acknowledged'),
  }),
  async run(ctx, { id }) {
    const { db, clock } = ctx;
    const row = await db.daemon.findUnique({ where: { id } });
    const [daemon] = await loadGenerations(db, [id]);
    if (!row || !daemon) throw notFound('daemon', id);
    const { name, sourceId } = row;
    const first = { orderBy: { id: 'asc' }, take: shown } as const;

    // The newest generation answers for its name: for what any generation holds, and what is addressed to the name. A
    // source's workers of one name are unrelated, so each shows its own.
    const hasName = sourceId === null && row.supersededAt === null;
    const held = { outcome: null, daemon: hasName ? { name, sourceId } : { id } };
    const attempts = await db.attempt.findMany({
      where: held,
      omit: { given: true, result: true },
      include: { daemon: { select: { generation: true } } },
      ...first,
    });
    const tasks = await loadTaskRows(
      ctx,
      attempts.map(({ taskId }) => taskId),
    );
    const holdings = attempts.flatMap((attempt) =>
      tasks
        .filter((task) => task.id === attempt.taskId)
        .map((task) => ({
          id: attempt.id,
          number: attempt.number,
          generation: attempt.daemon?.generation ?? row.generation,
          startedAt: attempt.startedAt.toISOString(),
          progressAt: attempt.progressAt?.toISOString() ?? null,
          progressNote: attempt.progressNote && clip(attempt.progressNote, 400),
          task,
        })),
    );

    const pinned = await db.$queryRaw<{ id: string; total: number }[]>`
      SELECT id, count(*) OVER ()::int AS total FROM task
      WHERE state IN ('blocked', 'waiting', 'ready') AND "daemonName" = ${name} AND ${hasName}
      ORDER BY id LIMIT ${shown}`;
    const inbox = await db.$queryRaw<{ id: string; total: number }[]>`
      SELECT id, count(*) OVER ()::int AS total FROM signal s
      WHERE "endedAt" IS NULL AND ((${hasName} AND ${signalFilter({ daemonName: name })}) OR "holderId" = ${id})
      ORDER BY id LIMIT ${shown}`;
    // Found through the daemon's latest events, since ended signals have no index by recipient.
    const answered = await db.$queryRaw<{ id: string }[]>`
      SELECT "signalId" AS id FROM (SELECT id, kind, "signalId" FROM event WHERE "daemonId" = ${id} ORDER BY id DESC LIMIT 2000) e
      WHERE kind = 'signal.acked' ORDER BY e.id DESC LIMIT 5`;

    return {
      ...daemon,
      labels: row.labels as Daemon['labels'],
      newest: await db.daemon.findFirstOrThrow({
        where: { name, sourceId },
        select: { id: true, generation: true },
        orderBy: { generation: 'desc' },
      }),
      holdings: { items: holdings, total: await db.attempt.count({ where: held }) },
      pinned: { items: await loadTaskRows(ctx, idsOf(pinned)), total: pinned[0]?.total ?? 0 },
      inbox: { items: await loadSignalRows(db, idsOf(inbox), clock.now()), total: inbox[0]?.total ?? 0 },
      answered: await loadSignalRows(db, idsOf(answered), clock.now()),
    };
  },
});
