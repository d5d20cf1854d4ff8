import { shortLine } from '../../../model/words';
import { groupBy } from '../../../platform/group';
import { fixFor } from '../fixes';
import { holdMark } from '../state';
import { oldest, titled, type Verdicts } from './verdicts';

/** Hermes's own ways to park a task may have an end that we cannot see. Our holds have none. */
export function parked(verdicts: Verdicts): void {
  const forgotten = verdicts
    .open()
    .filter(({ blockCause, blockReason }) => blockCause === 'hold' && blockReason?.startsWith(holdMark))
    .filter(({ stateSince }) => verdicts.ageMs(stateSince) > verdicts.work.thresholds.parkedMs);
  for (const [reason, tasks] of groupBy(forgotten, ({ blockReason }) => blockReason ?? ''))
    verdicts.stuck(tasks, {
      cause: 'forgotten',
      subject: `hold ${reason}`,
      summary: `A hold has kept ${titled(tasks)} waiting for ${verdicts.age(oldest(tasks))}`,
      evidence: [shortLine(reason), 'The hold has no end, and lasts until someone lifts it.'],
      since: oldest(tasks),
      fixes: fixFor(verdicts.source, tasks, 'Lift the hold', { type: 'unblock' }),
    });
}
