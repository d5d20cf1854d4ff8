import { plural } from '../../../model/text';
import { faultOf, quoted } from '../../../model/words';
import { groupBy } from '../../../platform/group';
import { isTimeout, lengthenTimeout, withTrial } from '../proposals';
import type { Rule } from '../rule';
import { ago } from '../words';

export const queuePaused: Rule = (snapshot, tasks) => {
  const pauses = snapshot.pauses.filter(({ cause }) => cause === 'breaker');
  const byQueue = groupBy(pauses.length > 0 ? tasks : [], ({ queue }) => queue);

  return pauses.map(({ queue, reason, since }) => {
    const all = byQueue.get(queue) ?? [];
    const blocked = all.filter(
      ({ blockCause, lastError, blockReason }) =>
        (blockCause === 'breaker' || blockCause === 'attempt_budget') &&
        snapshot.signature(lastError ?? blockReason) === snapshot.signature(reason),
    );
    const ready = all.filter(({ state }) => state === 'ready');
    const onTrial = ready.filter(({ trial }) => trial);
    // Tasks already on trial go last, so that a second "try a few first" picks different ones.
    const members = [...blocked, ...ready.filter(({ trial }) => !trial), ...onTrial];
    const lengthen = isTimeout(reason) ? lengthenTimeout(members) : [];
    const first =
      lengthen.length > 0 ? 'Fix what slows the tasks or lengthen their timeout' : 'Fix what the error names';
    return {
      subject: queue,
      summary: `Queue ${quoted(queue)} paused itself, because task after task failed with: ${faultOf(reason)}`,
      summaryWith: (fault) => `Queue ${quoted(queue)} paused itself, and its tasks now fail with: ${fault}`,
      error: reason,
      evidence: [
        `Paused ${ago(snapshot, since)}, with ${plural(ready.length, 'task')} ready and ${blocked.length} blocked by that error.`,
        onTrial.length > 0 && `${plural(onTrial.length, 'task')} on trial may run in spite of the pause.`,
      ],
      since,
      tasks: members,
      queues: [queue],
      remedies: [
        ...withTrial({ label: 'Resume the queue', action: { type: 'resume' } }, members),
        ...lengthen,
      ],
      advice: { text: `${first} first, or the queue will pause again.`, command: null },
    };
  });
};
