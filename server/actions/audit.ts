import type { ActionReport, ActionResult, AuditEntry } from '../model/action';
import { clip, jsonBytes } from '../model/text';
import { insertAll } from '../platform/database';
import { groupBy } from '../platform/group';
import { fitting } from '../platform/paging';
import type { Tx } from '../platform/transaction';
import { lockTargets } from './lock-targets';
import type { Effect, Part } from './rule';

/** One target's result, with what the trace and an undo need to know. */
export type Line = ActionResult & Part & Pick<Effect<unknown>, 'memo' | 'parts'>;

export interface Deed {
  type: AuditEntry['type'];
  reason: string;
  request: object;
  summary: string;
  warnings: string[];
  lines: Line[];
  undoes?: { id: string; type: string };
}

export const appliedOf = (lines: Line[]) => lines.filter(({ outcome }) => outcome === 'applied');

export function toReport(id: string | null, { summary, warnings, lines }: Deed): ActionReport {
  const results = lines.map(({ about, memo, parts, ...result }) => result);
  const undoable = lines.some(({ memo }) => memo !== undefined);
  return { id, summary, warnings, undoable, results: fitting(results, (result) => jsonBytes(result) + 1) };
}

/** Writes the audit entry, and an event into the trace of each target that changed. */
export async function audit(tx: Tx, deed: Deed): Promise<ActionReport & { id: string }> {
  const { type, reason, request, summary, lines, undoes } = deed;
  const actionId = tx.newId('action');
  await readVersions(tx, appliedOf(lines));
  const report = toReport(actionId, deed);

  const counts = { applied: 0, skipped: 0, failed: 0 };
  for (const { outcome } of lines) counts[outcome]++;
  const entry = { id: actionId, type, actor: tx.actor, reason, request, summary, counts, createdAt: tx.now };
  await tx.db.action.create({ data: { ...entry, undoable: report.undoable, undoesId: undoes?.id } });
  await insertAll(
    tx.db,
    'action_result',
    lines.map(({ about, parts, memo = null, ...result }, position) => ({
      ...result,
      actionId,
      position,
      memo,
    })),
  );

  for (const { detail, about } of appliedOf(lines).flatMap((line) => [line, ...(line.parts ?? [])])) {
    const data = { actionId, type: undoes?.type ?? type, reason: clip(reason), detail };
    tx.record({ kind: undoes ? 'action.undone' : 'action.applied', data }, about);
  }
  tx.hint('changed:actions');
  return { ...report, id: actionId };
}

async function readVersions(tx: Tx, lines: Line[]): Promise<void> {
  for (const [kind, some] of groupBy(lines, ({ targetKind }) => targetKind)) {
    const targets = await lockTargets(
      tx,
      kind,
      some.map(({ targetId }) => targetId),
    );
    for (const line of some) line.version = targets.get(line.targetId)?.version ?? null;
  }
}
