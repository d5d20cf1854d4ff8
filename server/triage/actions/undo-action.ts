import type * as z from 'zod';
import { ActionReport, ActionType, UndoRequest } from '../../model/action';
import { notFound, Refusal } from '../../model/errors';
import { ById } from '../../model/fields';
import type { TargetKind } from '../../model/target-kind';
import { clip, plural } from '../../model/text';
import { commit } from '../../platform/commit';
import { lockNames } from '../../platform/database';
import type { Action, ActionResult } from '../../platform/generated/client';
import { groupBy } from '../../platform/group';
import { transact, transactAndRollBack, type Tx } from '../../platform/transaction';
import { verb } from '../../platform/verb';
import { appliedOf, audit, type AuditDraft, type TargetResult, toReport } from './audit';
import { carryOut, notStarted } from './carry-out';
import { lockTargets } from './lock-targets';
import { repeatReport } from './repeat-report';
import { skip } from './rule';
import { ruleFor } from './rules';
import { summarise } from './summarise';
import { type LiveUndo, plannedResult, planUndoAtSources } from './undo-at-sources';

const input = ById.extend(UndoRequest.shape);

export const undoAction = verb({
  summary: 'Restore what is still as an action left it, and name the rest',
  allow: ['operator'],
  input,
  output: ActionReport,
  async run(ctx, request) {
    const live = await planUndoAtSources(ctx, request.id, request.reason);
    if (request.dryRun)
      return transactAndRollBack(ctx, ctx.principal.actor, async (tx) =>
        toReport(null, await undo(tx, request, live)),
      );

    let entry: (AuditDraft & { id: string }) | undefined;
    const report = await commit(ctx, async (tx) => {
      const draft = await undo(tx, request, live);
      if (!draft.results.some(({ pending }) => pending)) await addToRollbacks(tx, request.id, draft);
      const report = await audit(tx, draft);
      entry = { ...draft, id: report.id };
      return report;
    });
    if (entry?.id !== report.id) return repeatReport(ctx, report);
    if (!entry.results.some(({ pending }) => pending)) return report;

    // As in an action, the entry is committed before a live source is asked to do its part.
    const finished = entry;
    await carryOut(ctx, { expectedVersions: live.versions }, finished, live);
    await transact(ctx, ctx.principal.actor, (tx) => addToRollbacks(tx, request.id, finished));
    return toReport(finished.id, finished);
  },
});

async function undo(
  tx: Tx,
  { id, reason, dryRun }: z.output<typeof input>,
  live: LiveUndo,
): Promise<AuditDraft> {
  await lockNames(tx.db, [`undo:${id}`]);
  const action = await tx.db.action.findUnique({ where: { id }, include: { undoneBy: true } });
  if (!action) throw notFound('action', id);
  if (action.undoneBy)
    throw new Refusal('conflict', `${action.undoneBy.actor} has already undone this action.`);
  if (action.leaseExpiresAt && action.leaseExpiresAt > tx.now)
    throw new Refusal('conflict', `This ${action.type} is still running.`);
  if (!action.undoable)
    throw new Refusal('conflict', `This ${action.type} changed nothing that can be undone.`);

  const applied = await tx.db.actionResult.findMany({
    where: { actionId: id, outcome: 'applied' },
    orderBy: { position: 'asc' },
  });
  let results: TargetResult[] = [];
  for (const [kind, some] of groupBy(applied, ({ targetKind }) => targetKind))
    results = results.concat(await undoOn(tx, action, kind, some));
  for (const result of results) Object.assign(result, plannedResult(live, result.targetId));
  const warnings = firstFew(
    appliedOf(results).flatMap(({ label, differences = [] }) =>
      differences.map((text) => `${label}: ${text}`),
    ),
  );
  for (const result of dryRun ? [] : appliedOf(results))
    if (live.planned.has(result.targetId)) Object.assign(result, notStarted);
  const summary = await summarise(tx.db, 'undo', dryRun, results);
  return {
    type: 'undo',
    reason,
    request: { type: action.type },
    summary,
    warnings,
    results,
    undoes: action,
  };
}

const shownDifferences = 5;

function firstFew(differences: string[]): string[] {
  const rest = differences.length - shownDifferences;
  return rest > 0
    ? [...differences.slice(0, shownDifferences), `And ${plural(rest, 'other difference')}.`]
    : differences;
}

async function undoOn<Kind extends TargetKind>(
  tx: Tx,
  action: Action,
  targetKind: Kind,
  results: ActionResult[],
): Promise<TargetResult[]> {
  const targets = await lockTargets(
    tx,
    targetKind,
    results.map(({ targetId }) => targetId),
  );
  const items = results.flatMap(({ targetId, memo }) => {
    const target = targets.get(targetId);
    return target && !target.sourceId && !target.isShared && memo !== null
      ? { id: targetId, row: target.row, memo }
      : [];
  });
  const effects = await ruleFor(ActionType.parse(action.type), targetKind).undo?.(
    tx,
    items,
    action.createdAt,
  );
  const effectOn = new Map(items.map(({ id }, index) => [id, effects?.[index]]));

  return results.map(({ targetId, label }) => {
    const { skipped, ...effect } = effectOn.get(targetId) ?? skip('It cannot be restored.');
    const { version = null, about = {} } = targets.get(targetId) ?? {};
    return {
      targetKind,
      targetId,
      label,
      outcome: skipped ? 'skipped' : 'applied',
      version,
      about,
      ...effect,
      detail: [effect.detail, ...firstFew(effect.differences ?? [])].join(' '),
    };
  });
}

async function addToRollbacks(
  tx: Tx,
  actionId: string,
  { undoes, summary, reason, results }: AuditDraft,
): Promise<void> {
  const [first, second] = appliedOf(results);
  await tx.db.rollback.create({
    data: {
      id: tx.newId('rollback'),
      kind: 'action',
      at: tx.now,
      actor: tx.actor,
      cause: undoes?.type ?? '',
      detail: clip(`${summary} ${reason}`.trim()),
      taskId: first?.targetKind === 'task' && !second ? first.targetId : null,
      actionId,
    },
  });
}
