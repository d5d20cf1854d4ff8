import { duration } from '../../model/text';
import { groupBy } from '../../platform/group';
import type { AdvisedSource, Judgement, OpenMirroredTask, OpenMirroredWork } from '../adapter';
import { factsOf } from './fixes';
import { conditionOf } from './situation';
import { type Issues, type TroubleRule, troubles, type TroubleName } from './troubles';

/** The agents of a healthy issue do hand it to and fro, so this many rounds are no loop yet. */
const loopRounds = 10;
const momentMs = 60_000;

type IssueJudgement = { stuck: TroubleName } | { fine: string; parked?: true } | undefined;

/** Undefined leaves the task to the general rules. */
function judgeIssue(task: OpenMirroredTask, { now, thresholds }: OpenMirroredWork): IssueJudgement {
  const { situation, rounds, resting, lastRun } = factsOf(task);
  const since = (time: Date) => now.getTime() - time.getTime();
  const waitedMs = since(task.stateSince);
  const after = (ms: number, stuck: TroubleName, fine: string): IssueJudgement =>
    waitedMs > ms ? { stuck } : { fine };
  const parked = { fine: task.blockReason ?? '', parked: true as const };

  const condition = conditionOf(situation);
  if (rounds.count >= loopRounds && ['running', 'queued', 'locked', 'idle', 'stopped'].includes(condition))
    return { stuck: 'looping' };
  switch (condition) {
    case 'finished':
    case 'waiting':
      return undefined;
    case 'running': {
      const silentMs = since(task.attempt?.progressAt ?? task.attempt?.startedAt ?? task.stateSince);
      return silentMs > thresholds.noProgressMs ? { stuck: 'silent' } : undefined;
    }
    case 'held':
      return waitedMs > thresholds.parkedMs ? { stuck: 'forgotten' } : parked;
    case 'backlog':
    case 'with_person':
      return parked;
    case 'unassigned':
      return after(thresholds.noDaemonMs, condition, `It has had no agent for ${duration(waitedMs)}.`);
    case 'queued':
      return after(
        thresholds.backlogMs,
        condition,
        'Its run is queued, and waits for its agent or for the time of a retry.',
      );
    case 'stopped':
      // A hand-over blocks the issue for a moment, until Paperclip sees why the run was cancelled.
      return lastRun?.status === 'handed over'
        ? after(momentMs, condition, 'It is being handed over.')
        : { stuck: condition };
    case 'locked':
      // A run lets go of its lock a moment after it ends.
      return after(momentMs, condition, 'Its run has just ended.');
    case 'idle':
      return resting
        ? { fine: resting }
        : after(thresholds.noDaemonMs, condition, 'It waits for Paperclip to wake its agent.');
    default:
      return { stuck: condition };
  }
}

/** Judges each issue by what Paperclip itself would do with it next. */
export function judge(work: OpenMirroredWork, source: AdvisedSource): Judgement {
  const byIssue = new Map(work.tasks.map((task) => [task, judgeIssue(task, work)]));
  const fine: Judgement['fine'] = new Map();
  for (const [{ id }, judged] of byIssue)
    if (judged && 'fine' in judged) fine.set(id, { note: judged.fine, parked: judged.parked ?? false });

  const byTrouble = groupBy(work.tasks, (task) => {
    const judged = byIssue.get(task);
    return judged && 'stuck' in judged ? judged.stuck : undefined;
  });
  const found = [...byTrouble].flatMap(([trouble, all]) => {
    const { cause, subjectOf, describe }: TroubleRule = troubles[trouble];
    return [...groupBy(all, (task) => subjectOf(factsOf(task), task))].map(
      ([subject, tasks]: [string, Issues]) => ({
        cause,
        subject: `${trouble} ${subject}`,
        taskIds: tasks.map(({ id }) => id),
        since: new Date(tasks.reduce((ms, { stateSince }) => Math.min(ms, stateSince.getTime()), Infinity)),
        ...describe(tasks, factsOf(tasks[0]), source, work.now),
      }),
    );
  });
  return { troubles: found, fine, unstarted: [] };
}
