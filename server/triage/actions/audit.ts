import { insertEntry } from '../../engine/transitions/audit-log';
import {
  type ActionReport,
  type ActionResult,
  type ActionType,
  countOutcomes,
  type Decision,
} from '../../model/action';
import { limits } from '../../model/limits';
import { clip, jsonBytes } from '../../model/text';
import { after } from '../../platform/clock';
import { insertAll } from '../../platform/database';
import type { Prisma } from '../../platform/generated/client';
import { groupBy } from '../../platform/group';
import { fitting } from '../../platform/paging';
import type { Tx } from '../../platform/transaction';
import { lockTargets } from './lock-targets';
import type { Effect, SideEffect } from './rule';

/** One target's result, with what the trace and an undo need to know. */
export interface TargetResult
  extends ActionResult, SideEffect, Pick<Effect<unknown>, 'memo' | 'sideEffects' | 'differences' | 'pokeId'> {
  /** A live source has yet to carry it out, so the outcome is provisional. */
  pending?: boolean;
}

/** What an action or an undo did, as a preview shows it and as the audit log stores it. */
export interface AuditDraft {
  type: ActionType | 'undo';
  reason: string;
  request: object;
  summary: string;
  warnings: string[];
  asks?: Decision | undefined;
  results: TargetResult[];
  undoes?: { id: string; type: string };
}

export const appliedOf = (results: TargetResult[]) => results.filter(({ outcome }) => outcome === 'applied');

const isWhollyRestored = ({ outcome, differences }: TargetResult) =>
  outcome === 'applied' && !differences?.length;

/** As many results as fit into one answer. */
export const fitResults = (results: ActionResult[]) => fitting(results, (result) => jsonBytes(result) + 1);

const publicFields = ({
  about,
  memo,
  sideEffects,
  differences,
  pokeId,
  pending,
  ...result
}: TargetResult): ActionResult => result;

export function toReport(id: string | null, { summary, warnings, asks, results }: AuditDraft): ActionReport {
  const undoable = results.some(({ memo }) => memo !== undefined);
  const pokeIds = id ? results.flatMap(({ pokeId }) => pokeId ?? []) : [];
  return { id, summary, warnings, asks, undoable, pokeIds, results: fitResults(results.map(publicFields)) };
}

/** Writes the audit entry, and an event into the trace of each target that changed. */
export async function audit(tx: Tx, draft: AuditDraft): Promise<ActionReport & { id: string }> {
  const { type, reason, request, summary, results, undoes } = draft;
  const id = tx.newId('action');
  await refreshVersions(tx, appliedOf(results));
  const report = toReport(id, draft);

  await insertEntry(tx, {
    id,
    type,
    reason,
    request,
    summary,
    counts: countOutcomes(results),
    undoable: report.undoable,
    undoesId: undoes?.id,
    partial: undoes && !results.every(isWhollyRestored),
    leaseExpiresAt: results.some(({ pending }) => pending) ? after(tx.now, limits.actionLeaseMs) : null,
  });
  await insertAll(
    tx.db,
    'action_result',
    results.map((result, position) => ({
      ...publicFields(result),
      actionId: id,
      position,
      memo: result.memo ?? null,
    })),
  );
  announceResults(tx, { ...draft, id }, results);
  return { ...report, id };
}

/** Stores a later state of one of the entry's results, with the entry's new summary. */
export async function amendEntry(
  tx: Tx,
  entry: AuditDraft & { id: string },
  result: TargetResult,
): Promise<void> {
  const { id, summary, results, undoes } = entry;
  const { undoable } = toReport(id, entry);
  const partial = undoes && !results.every(isWhollyRestored);
  await tx.db.action.updateMany({
    where: { id },
    data: { summary, counts: countOutcomes(results), undoable, partial },
  });
  await tx.db.actionResult.updateMany({
    where: { actionId: id, position: results.indexOf(result) },
    data: { ...publicFields(result), memo: result.memo as Prisma.InputJsonValue | undefined },
  });
  announceResults(tx, entry, [result]);
}

function announceResults(
  tx: Tx,
  { id, type, reason, undoes }: AuditDraft & { id: string },
  results: TargetResult[],
) {
  for (const { detail, about } of appliedOf(results).flatMap((result) => [
    result,
    ...(result.sideEffects ?? []),
  ])) {
    const data = { actionId: id, type: undoes?.type ?? type, reason: clip(reason), detail };
    tx.record({ kind: undoes ? 'action.undone' : 'action.applied', data }, about);
  }
  tx.hint('changed:actions');
}

/** A report gives each target's version as the action left it. */
async function refreshVersions(tx: Tx, results: TargetResult[]): Promise<void> {
  for (const [kind, some] of groupBy(results, ({ targetKind }) => targetKind)) {
    const targets = await lockTargets(
      tx,
      kind,
      some.map(({ targetId }) => targetId),
    );
    for (const result of some) result.version = targets.get(result.targetId)?.version ?? null;
  }
}
