import { shortLine } from '../../../model/words';
import { groupBy } from '../../../platform/group';
import { fixFor } from '../fixes';
import { holdMark } from '../state';
import { oldest, titled, type JudgementBuilder } from './judgement-builder';

/** Hermes's own ways to park a task may have an end that we cannot see. Our holds have none. */
export function parked(builder: JudgementBuilder): void {
  const forgotten = builder
    .open()
    .filter(({ blockCause, blockReason }) => blockCause === 'hold' && blockReason?.startsWith(holdMark))
    .filter(({ stateSince }) => builder.ageMs(stateSince) > builder.work.thresholds.parkedMs);
  for (const [reason, tasks] of groupBy(forgotten, ({ blockReason }) => blockReason ?? ''))
    builder.stuck(tasks, {
      cause: 'forgotten',
      subject: `hold ${reason}`,
      summary: `A hold has kept ${titled(tasks)} waiting for ${builder.age(oldest(tasks))}`,
      evidence: [shortLine(reason), 'The hold has no end, and lasts until someone lifts it.'],
      since: oldest(tasks),
      fixes: fixFor(builder.source, tasks, 'Lift the hold', { type: 'unblock' }),
    });
}
