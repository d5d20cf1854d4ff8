import { shortLine } from '../../../model/words';
import { groupBy } from '../../../platform/group';
import { fixFor } from '../fixes';
import { holdMark } from '../state';
import { oldest, titled, type Assessment } from './assessment';

/** Hermes's own ways to park a task may have an end that we cannot see. Our holds have none. */
export function parked(assessment: Assessment): void {
  const forgotten = assessment
    .open()
    .filter(({ blockCause, blockReason }) => blockCause === 'hold' && blockReason?.startsWith(holdMark))
    .filter(({ stateSince }) => assessment.ageMs(stateSince) > assessment.work.thresholds.parkedMs);
  for (const [reason, tasks] of groupBy(forgotten, ({ blockReason }) => blockReason ?? ''))
    assessment.stuck(tasks, {
      cause: 'forgotten',
      subject: `hold ${reason}`,
      summary: `A hold has kept ${titled(tasks)} waiting for ${assessment.age(oldest(tasks))}`,
      evidence: [shortLine(reason), 'The hold has no end, and lasts until someone lifts it.'],
      since: oldest(tasks),
      fixes: fixFor(assessment.source, tasks, 'Lift the hold', { type: 'unblock' }),
    });
}
