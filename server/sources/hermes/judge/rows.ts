import { quoted } from '../../../model/words';
import { groupBy } from '../../../platform/group';
import { fixFor } from '../fixes';
import { factsOf } from '../kanban-task';
import { isKnownStatus } from '../state';
import { oldest, type Task, titled, type Verdicts } from './verdicts';

/** What agents write when they guess at a status. Any other word may be a status of a later Hermes. */
const meansUnfinished =
  /^(pending|queued|open|new|in.?progress|doing|started|failed|error|ready|todo|running|)$/i;

/** Rows that Hermes's own commands would not have left, and that its dispatcher passes over in silence. */
export function invalidRows(verdicts: Verdicts): void {
  const unknown = verdicts
    .open()
    .filter(
      ({ externalStatus: status, behind }) =>
        !isKnownStatus(status) && (behind.length > 0 || meansUnfinished.test(status ?? '')),
    );
  for (const [status, tasks] of groupBy(unknown, ({ externalStatus }) => externalStatus ?? ''))
    unknownStatus(verdicts, status, tasks);

  const locked = verdicts.open().filter((task) => task.state === 'ready' && factsOf(task).oldLock);
  for (const [status, tasks] of groupBy(locked, ({ externalStatus }) => externalStatus ?? ''))
    oldLock(verdicts, status, tasks);
}

function unknownStatus(verdicts: Verdicts, status: string, tasks: Task[]): void {
  verdicts.stuck(tasks, {
    cause: 'invalid_state',
    subject: `status ${status}`,
    summary: `Hermes does not know the status ${quoted(status)} of ${titled(tasks)}, so it starts neither that nor what waits for it`,
    evidence: [
      'Something wrote to the board directly. Only a parent that is done or archived releases its children.',
      'If the work is not finished, create the task anew and link its children to that before you archive it.',
    ],
    since: oldest(tasks),
    fixes: [
      verdicts.byHand({
        label: 'Archive, and release what waits',
        steps: [['archive', ...tasks.map(({ externalId }) => externalId ?? '')]],
        why: 'Archiving cannot be undone, and removes a scratch workspace, so it is left to you.',
      }),
    ],
  });
}

function oldLock(verdicts: Verdicts, status: string, tasks: Task[]): void {
  verdicts.stuck(tasks, {
    cause: 'invalid_state',
    subject: `lock ${status}`,
    summary: `An old claim keeps the dispatcher from ever selecting ${titled(tasks)}`,
    evidence: tasks
      .slice(0, 1)
      .map(
        (task) =>
          `${quoted(task.title)} has the status ${status}, and still the claim_lock ${factsOf(task).oldLock}.`,
      ),
    since: oldest(tasks),
    fixes: fixFor(verdicts.source, tasks, 'Clear the old claim', { type: 'poke' }),
  });
}
