import { Refusal } from '../model/errors';
import { limits } from '../model/limits';
import { clip, plural } from '../model/text';
import type { Context } from '../platform/context';
import type { Db } from '../platform/database';
import type { Task } from '../platform/generated/client';
import { byId, idsOf } from '../platform/group';
import { storable } from '../platform/storable';
import { BoardAction, type Verdict } from '../sources/live/act';
import { followBoards } from '../sources/live/follow';
import type { SourceFacts } from '../sources/mirror';
import type { Line } from './audit';
import type { Order } from './rule';
import type { Selected } from './select-targets';

/** Why a target that mirrors another system, and is no task of a live board, cannot be changed here. */
export const mirroredExcuse = ({ type }: Order) =>
  type === 'drain'
    ? 'It is a read-only copy from a system that has no drain. Hold its tasks instead.'
    : 'It is a read-only copy from another system. Act on it there.';

type Row = Pick<Task, 'id' | 'briefId' | 'title' | 'state' | 'version'> & {
  sourceId: string;
  externalId: string;
};
type LiveTask = Awaited<ReturnType<typeof liveTasksAmong>>[number];

/** What an action did on live boards, for the transaction that does the rest and audits all. */
export interface Elsewhere {
  taskIds: Set<string>;
  lines: Line[];
  warnings: string[];
}

export const nowhere: Elsewhere = { taskIds: new Set(), lines: [], warnings: [] };

const labelLength = 100;
const pullRequestLink = /github\.com\/[^/\s]+\/[^/\s]+\/pull\/\d/i;

/** The selected tasks that belong to a live board, in their order. */
export async function liveTasksAmong(db: Db, selected: Selected[]) {
  const ids = idsOf(selected.filter(({ kind, excuse }) => kind === 'task' && !excuse));
  const sources = byId(ids.length > 0 ? await db.source.findMany({ where: { path: { not: null } } }) : []);
  if (sources.size === 0) return [];
  const tasks = byId(
    await db.$queryRaw<Row[]>`
      SELECT id, "briefId", title, state::text, version, "sourceId", "externalId" FROM task
      WHERE id = ANY(${ids}::text[]) AND "sourceId" IS NOT NULL`,
  );
  return ids.flatMap((id) => {
    const task = tasks.get(id);
    const source = sources.get(task?.sourceId ?? '');
    return task && source ? { ...task, source: { ...source, path: source.path ?? '' } } : [];
  });
}

/** The keyed requests whose commands are running in this process. No transaction is open to hold a lock. */
const underWay = new Set<string>();

/** Runs the boards' own commands, or previews them. It must be called outside any transaction. */
export async function actElsewhere<Answer>(
  ctx: Context,
  order: Order,
  tasks: LiveTask[],
  finish: (elsewhere: Elsewhere) => Promise<Answer>,
): Promise<Answer> {
  const key = ctx.idempotency && `${ctx.principal.id} ${ctx.idempotency.key}`;
  if (key && underWay.has(key))
    throw new Refusal('conflict', 'The request with this Idempotency-Key is still running.');
  if (key) underWay.add(key);
  try {
    const lines = await linesFor(ctx, order, tasks);
    if (!order.dryRun) await followBoards(ctx);
    return await finish({
      taskIds: new Set(idsOf(tasks)),
      lines,
      warnings: warningsFor(order, tasks, lines),
    });
  } finally {
    if (key) underWay.delete(key);
  }
}

async function linesFor(ctx: Context, order: Order, tasks: LiveTask[]): Promise<Line[]> {
  const { limit = Infinity, filter, expectedVersions } = order;
  const boards = new Map<string, BoardAction>();
  const lines: Line[] = [];
  let applied = 0;
  for (const task of tasks) {
    const { id, source } = task;
    const full = applied >= limit || lines.length >= limits.mirroredTargets;
    if (full && filter) break;
    const board = boards.get(source.id) ?? new BoardAction(ctx, source, order);
    boards.set(source.id, board);
    const verdict: Verdict = full
      ? { outcome: 'skipped', detail: 'It is past the limit.' }
      : await board.on(task, expectedVersions?.[id]);
    if (verdict.outcome === 'applied') applied++;
    lines.push({
      targetKind: 'task',
      targetId: id,
      label: clip(task.title, labelLength),
      outcome: verdict.outcome,
      detail: clip(storable(verdict.detail, ctx.mask)),
      version: verdict.version ?? task.version,
      about: { task },
    });
  }
  return lines;
}

function warningsFor(
  { type, to, reason, limit = Infinity }: Order,
  tasks: LiveTask[],
  lines: Line[],
): string[] {
  const applied = new Set(lines.flatMap(({ outcome, targetId }) => (outcome === 'applied' ? targetId : [])));
  const warnings: string[] = [];
  if (tasks.length > limits.mirroredTargets && applied.size < limit)
    warnings.push(
      `One action takes ${plural(limits.mirroredTargets, 'task')} of live boards. Repeat it for the rest.`,
    );
  if (applied.size === 0) return warnings;

  const [profile] = Object.values(to ?? {});
  const unknownOn = tasks
    .filter(({ id }) => profile && applied.has(id))
    .filter(
      ({ source }) =>
        !(source.facts as SourceFacts).dispatcher?.queues.includes(profile?.toLowerCase() ?? ''),
    );
  for (const name of new Set(unknownOn.map(({ source }) => source.name)))
    warnings.push(`${name} has no profile ${profile}, so nothing would start the task.`);
  if ((type === 'unblock' || type === 'hold') && pullRequestLink.test(reason))
    warnings.push(
      'The reason becomes a comment. For 24 h after one that links to a pull request, Hermes does not start the task.',
    );
  return warnings;
}
