import type { RecordedType } from '../../model/action';
import { limits } from '../../model/limits';
import { clip } from '../../model/text';
import type { Tx } from '../../platform/transaction';
import type { LockedTask } from './task-rows';

interface Entry {
  type: RecordedType;
  summary: string;
  reason?: string;
  task?: LockedTask;
}

/** Adds to the audit log something that a person did other than an action. It cannot be undone. */
export async function addToAuditLog(tx: Tx, { type, summary, reason = '', task }: Entry): Promise<void> {
  const result = task && {
    position: 0,
    targetKind: 'task' as const,
    targetId: task.id,
    label: clip(task.title, limits.labelLength),
    outcome: 'applied' as const,
    detail: summary,
  };
  await tx.db.action.create({
    data: {
      id: tx.newId('action'),
      type,
      actor: tx.actor,
      reason,
      request: {},
      summary,
      counts: { applied: task ? 1 : 0, skipped: 0, failed: 0 },
      undoable: false,
      createdAt: tx.now,
      results: { create: result },
    },
  });
  tx.hint('changed:actions');
}
