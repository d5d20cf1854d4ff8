import { quoted } from '../../../model/words';
import { groupBy } from '../../../platform/group';
import { fixFor } from '../fixes';
import { factsOf } from '../kanban-task';
import { isKnownStatus } from '../state';
import { oldest, type Task, titled, type JudgementBuilder } from './judgement-builder';

/** What agents write when they guess at a status. Any other word may be a status of a later Hermes. */
const meansUnfinished =
  /^(pending|queued|open|new|in.?progress|doing|started|failed|error|ready|todo|running|)$/i;

/** Rows that Hermes's own commands would not have left, and that its dispatcher passes over in silence. */
export function invalidRows(builder: JudgementBuilder): void {
  const unknown = builder
    .open()
    .filter(
      ({ externalStatus: status, behind }) =>
        !isKnownStatus(status) && (behind.length > 0 || meansUnfinished.test(status ?? '')),
    );
  for (const [status, tasks] of groupBy(unknown, ({ externalStatus }) => externalStatus ?? ''))
    unknownStatus(builder, status, tasks);

  const locked = builder.open().filter((task) => task.state === 'ready' && factsOf(task).oldLock);
  for (const [status, tasks] of groupBy(locked, ({ externalStatus }) => externalStatus ?? ''))
    oldLock(builder, status, tasks);
}

function unknownStatus(builder: JudgementBuilder, status: string, tasks: Task[]): void {
  builder.stuck(tasks, {
    cause: 'invalid_state',
    subject: `status ${status}`,
    summary: `Hermes does not know the status ${quoted(status)} of ${titled(tasks)}, so it starts neither that nor what waits for it`,
    evidence: [
      'Something wrote to the board directly. Only a parent that is done or archived releases its children.',
      'If the work is not finished, create the task anew and link its children to that before you archive it.',
    ],
    since: oldest(tasks),
    fixes: [
      builder.byHand({
        label: 'Archive, and release what waits',
        steps: [['archive', ...tasks.map(({ externalId }) => externalId ?? '')]],
        why: 'Archiving cannot be undone, and removes a scratch workspace, so it is left to you.',
      }),
    ],
  });
}

function oldLock(builder: JudgementBuilder, status: string, tasks: Task[]): void {
  builder.stuck(tasks, {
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
    fixes: fixFor(builder.source, tasks, 'Clear the old claim', { type: 'poke' }),
  });
}
