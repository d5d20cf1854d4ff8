import type { Context } from '../../platform/context';
import { byId } from '../../platform/group';
import type { Plan, SourceResult } from '../../sources/adapter';
import type { TargetResult } from './audit';
import { beginAction, type LivePart, mirroredAmong, planFor } from './plan-at-sources';

/** What an undo needs of a live source's target: the opposite action, and the version that it applies to. */
export type SourceMemo = NonNullable<Plan['opposite']> & { version: number | undefined };

export interface LiveUndo extends Pick<LivePart, 'planned'> {
  /** By target, in the form of a request's `expectedVersions`. */
  versions: Record<string, number | null>;
  lasting: Map<string, string | undefined>;
}

/** Asks the live sources what the opposite of an action would do to each target that they changed for it. */
export async function planUndoAtSources(ctx: Context, actionId: string, reason: string): Promise<LiveUndo> {
  const undo: LiveUndo = { planned: new Map(), versions: {}, lasting: new Map() };
  const sources = byId(await ctx.db.source.findMany({ where: { path: { not: null } } }));
  if (sources.size === 0) return undo;

  const results = await ctx.db.actionResult.findMany({ where: { actionId, outcome: 'applied' } });
  const memos = new Map(results.map(({ targetId, memo }) => [targetId, memo as SourceMemo | null]));
  for (const { id, kind, sourceId, externalId } of await mirroredAmong(ctx.db, [...memos.keys()])) {
    const [source, memo] = [sources.get(sourceId), memos.get(id)];
    if (!source || !memo) continue;
    const target = { kind, externalId, source, action: beginAction(ctx, source, { ...memo.action, reason }) };
    const plan = await planFor(ctx, target);
    const changed = plan.version !== undefined && plan.version !== memo.version;
    const skipped: SourceResult = { outcome: 'skipped', detail: 'It has changed since the action.' };
    undo.planned.set(id, { ...target, plan: changed ? skipped : plan });
    undo.versions[id] = memo.version ?? null;
    undo.lasting.set(id, memo.lasting);
  }
  return undo;
}

/** What the source says that it would do. Undefined for a target that no live source owns. */
export function plannedResult({ planned, lasting }: LiveUndo, targetId: string) {
  const [plan, difference] = [planned.get(targetId)?.plan, lasting.get(targetId)];
  if (!plan || 'outcome' in plan) return plan;
  const differences = difference ? [difference] : [];
  return { outcome: 'applied', detail: plan.preview, differences } satisfies Partial<TargetResult>;
}
