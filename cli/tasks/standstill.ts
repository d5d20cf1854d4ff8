import type { Client } from '../../sdk/client';
import type { TaskWithAttempts } from '../../server/model/attempt';
import type { Explanation, FindingCause } from '../../server/model/finding';
import { awaitsApproval, isFinished } from '../../server/model/task';
import { gistOf, quoted } from '../../server/model/words';
import { unlessForbidden } from '../optional-read';
import { formatExplanation } from '../print-findings';
import { oneLine } from '../terminal';
import { stateOf } from './format-task';

/** Time does not end these, although their tasks are not blocked. */
const lastingCauses: FindingCause[] = [
  'queue_paused',
  'deadlock',
  'needs_approval',
  'no_daemon',
  'daemon_lost',
  'forgotten',
];

/** How many `why` calls are always made. Each runs a diagnosis on the server. */
const mostQuestions = 5;

export interface Standstill {
  /** What holds work back, by a key that stays the same while the reason does. */
  reasons: Map<string, string>;
  /** Nothing that is left can move until a person acts. */
  needsPerson: boolean;
}

/** Asks why the unfinished tasks are not moving. Those that wait for another of them have that one's reason. */
export async function findStandstill(client: Client, tasks: TaskWithAttempts[]): Promise<Standstill> {
  const open = tasks.filter((task) => !isFinished(task));
  const openIds = new Set(open.map(({ id }) => id));
  const first = open.filter(
    ({ state, dependsOn, optionalDependsOn }) =>
      state !== 'waiting' || ![...dependsOn, ...optionalDependsOn].some((id) => openIds.has(id)),
  );
  const unapproved = new Set(tasks.filter(awaitsApproval).map(({ id }) => id));

  // Ask about one task of each kind. In a deadlock every task waits for another, so take any one.
  const samples = new Map(
    (first.length > 0 ? first : open.slice(0, 1)).map((task) => [likeness(task), task] as const),
  );
  const ordered = [...samples.values()].sort((a, b) => Number(!a.block) - Number(!b.block));
  const standstill: Standstill = { reasons: new Map(), needsPerson: true };
  for (const [place, task] of ordered.entries()) {
    // Past the first few, a task is asked about only while its answer could decide the matter.
    if (place >= mostQuestions && !standstill.needsPerson) break;
    const isBlocked = task.block !== null && !task.block.until;
    if (place >= mostQuestions && isBlocked) continue;

    const why = await unlessForbidden(client.tasks.why(task.id));
    const lacksApproval = task.state === 'waiting' && task.dependsOn.some((id) => unapproved.has(id));
    standstill.needsPerson &&= isBlocked || lacksApproval || (why !== undefined && isLasting(task, why));
    if (why?.finding) standstill.reasons.set(why.finding.key, formatExplanation(why, new Date()));
    else if (task.state !== 'running' && why?.verdict !== 'finished')
      standstill.reasons.set(`${likeness(task)} ${task.attemptCount}`, reasonOf(task, why, lacksApproval));
  }
  return standstill;
}

const likeness = ({ id, state, queue, daemonName, notBefore, concurrencyKey }: TaskWithAttempts) =>
  state === 'ready' ? JSON.stringify([queue, daemonName, concurrencyKey, notBefore && id]) : `${id} ${state}`;

function isLasting({ state }: TaskWithAttempts, { finding, verdict, chain }: Explanation): boolean {
  if (state === 'running' || !finding) return false;
  return (
    lastingCauses.includes(finding.cause) || (verdict === 'held_up' && chain.at(-1)?.state === 'blocked')
  );
}

function reasonOf(task: TaskWithAttempts, why: Explanation | undefined, lacksApproval: boolean): string {
  const detail = lacksApproval
    ? 'A task that it depends on needs approval.'
    : gistOf(task.block?.reason ?? '');
  return oneLine(`${quoted(task.title)}: ${why?.summary ?? `It is ${stateOf(task)}. ${detail}`}`);
}
