import { toast } from 'sonner';
import type { ActionReport } from '@/server/model/action';
import { reloadAll } from '../data/live';
import { client } from '../data/trpc';
import { countOutcomes, tally } from './results';

/** Long enough to notice a mistake. After that, the audit log has the same button. */
const undoableMs = 15_000;

export const announceFailure = ({ message }: Error) => void toast.error(message);

/** Tells what an action did, and offers to undo it. */
export function announce({ id, summary, results, undoable }: ActionReport): void {
  reloadAll();
  const counts = countOutcomes(results);
  const leftAlone = results.find(({ outcome }) => outcome !== 'applied');
  const tell = counts.failed > 0 ? toast.error : leftAlone || !counts.applied ? toast.warning : toast.success;
  const undo = (id: string) =>
    client.actions.undo.mutate({ id, reason: 'Taken back at once' }).then(announce, announceFailure);

  tell(summary, {
    description: leftAlone && (results.length > 1 ? tally(counts) : leftAlone.detail),
    ...(id && undoable && { duration: undoableMs, action: { label: 'Undo', onClick: () => void undo(id) } }),
  });
}
