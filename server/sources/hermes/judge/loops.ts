import { duration } from '../../../model/text';
import { faultOf, quoted, shortLine } from '../../../model/words';
import { groupBy } from '../../../platform/group';
import { fixFor } from '../fixes';
import { factsOf } from '../kanban-task';
import { type Task, titled, type JudgementBuilder } from './judgement-builder';

const stop = ({ source }: JudgementBuilder, tasks: Task[]) =>
  fixFor(source, tasks, 'Stop the loop', { type: 'hold', reason: 'it was looping' });

/** The loops that the general rule cannot see, since the task is blocked just now or is a new one each time. */
export function hiddenLoops(builder: JudgementBuilder): void {
  for (const task of builder.open()) {
    const { unblockedEveryMs } = factsOf(task);
    if (task.blockCause !== 'breaker' || !unblockedEveryMs) continue;
    if (builder.ageMs(task.stateSince) > 2 * unblockedEveryMs) continue;
    builder.stuck([task], {
      cause: 'crash_loop',
      subject: `unblocked ${task.id}`,
      summary: `${quoted(task.title)} is in a loop, ${task.fruitlessAttempts} attempts without a result: ${faultOf(task.blockReason ?? null)}`,
      evidence: [
        `The breaker trips each time, and something unblocks it again about every ${duration(unblockedEveryMs)}.`,
      ],
      since: task.stateSince,
      burnsMoney: true,
      fixes: stop(builder, [task]),
    });
  }

  const chains = new Map(builder.board.chains?.map((chain) => [chain.cardId, chain]));
  const moving = builder.open().filter(({ state }) => state !== 'blocked');
  for (const [likeness, tasks] of groupBy(
    moving,
    ({ externalId }) => chains.get(externalId ?? '')?.likeness,
  )) {
    const { result = '', since = +builder.work.now } = chains.get(tasks[0].externalId ?? '') ?? {};
    builder.stuck(tasks, {
      cause: 'crash_loop',
      subject: `chain ${likeness}`,
      summary: `Tasks keep creating their like, up to ${titled(tasks)}, and come to the same result: ${shortLine(result)}`,
      evidence: ['Each of the last twenty completed, so Hermes counts no failure.'],
      since: new Date(since),
      burnsMoney: true,
      fixes: stop(builder, tasks),
    });
  }
}
