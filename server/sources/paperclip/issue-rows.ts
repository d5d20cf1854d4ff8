import { limits } from '../../model/limits';
import { clip, plural } from '../../model/text';
import type { MirrorRows, MirrorTask } from '../mirror';
import type { MirrorIds } from '../mirror-ids';
import { type RunRows, runsOf, spendOf } from './attempts';
import type { CompanyState } from './company-reader';
import { daemonIdOf, queueOf } from './daemons';
import { historyOf } from './history';
import type { IssueRecord } from './read-issue';
import { endedWell, hasEnded, type ListedIssue, type Run, wasHandedOver } from './records';
import { signalsOf } from './signals';
import {
  type Condition,
  conditionOf,
  type IssueFacts,
  situationOf,
  unknownState,
  versionOf,
} from './situation';

export interface IssueContext extends CompanyState {
  ids: MirrorIds;
  now: Date;
  briefId: string;
  openChildren: number;
}

export interface IssueRows extends Pick<
  MirrorRows,
  'dependencies' | 'feedback' | 'events' | 'signals' | 'spend'
> {
  task: MirrorTask;
  runs: RunRows[];
}

export const titleOf = ({ id, title }: ListedIssue) => clip(title.trim() || id, limits.titleLength);

const priorities: Record<string, number> = { critical: 2, high: 1, low: -1 };

export function rowsOfIssue(record: IssueRecord, context: IssueContext): IssueRows {
  const { ids, briefId, listed, records } = context;
  const idOf = ({ id, createdAt }: ListedIssue) => ids('task', createdAt, id);
  // An issue is not read again when its blockers change.
  const blockedBy = record.issue.blockedBy.map((other) => ({
    ...other,
    status: listed.get(other.id)?.status ?? other.status,
  }));
  const issue = { ...record.issue, blockedBy };
  const about = { taskId: idOf(issue), briefId };

  const runs = runsOf(record, about.taskId, context);
  const facts = factsOf({ ...record, issue }, runs, context);
  const { situation } = facts;
  const condition = conditionOf(situation);
  const state = stateOf(condition, facts, record);
  const last = runs.at(-1)?.attempt;
  const stateSince =
    (condition === 'running' ? last?.startedAt : undefined) ??
    (condition === 'finished' ? (issue.completedAt ?? issue.cancelledAt) : undefined) ??
    (issue.status === 'blocked' ? issue.blockedTransitionAt : undefined) ??
    // Paperclip's own jobs renew `updatedAt` while nothing moves.
    (['idle', 'locked', 'stopped'].includes(condition) ? last?.endedAt : undefined) ??
    issue.updatedAt;

  const task: MirrorTask = {
    ...state,
    id: about.taskId,
    briefId,
    externalId: issue.identifier ?? issue.id,
    externalStatus: clip(issue.status, limits.nameLength),
    title: titleOf(issue),
    queue: situation.agent ? queueOf(situation.agent) : situation.withPerson ? 'people' : 'unassigned',
    payload: issue.description ? { description: clip(issue.description, limits.proseLength) } : null,
    priority: priorities[issue.priority ?? ''] ?? 0,
    stateSince,
    blockedAt: state.blockCause && stateSince,
    attemptCount: runs.length,
    lastError: condition === 'finished' ? null : (facts.lastRun?.error ?? null),
    resultAttemptId:
      state.state === 'done' ? runs.findLast(({ attempt }) => attempt.result)?.attempt.id : undefined,
    version: versionOf(situation),
    createdAt: issue.createdAt,
    external: facts,
  };
  return {
    task,
    runs,
    dependencies: blockedBy.flatMap(({ id }) => {
      const other = records.get(id)?.issue;
      return other ? { taskId: task.id, dependsOnId: idOf(other) } : [];
    }),
    ...historyOf(record, runs, about, context),
    signals: signalsOf(record, about.taskId, context),
    spend: spendOf(record, runs, about, ids),
  };
}

type State = Pick<MirrorTask, 'state' | 'blockCause' | 'blockReason'>;

function stateOf(
  condition: Condition,
  { situation, lastRun }: IssueFacts,
  { issue, comments }: IssueRecord,
): State {
  const blocked = (blockCause: State['blockCause'], reason: string): State => ({
    state: 'blocked',
    blockCause,
    blockReason: clip(reason),
  });
  const { status, hold, request, recovery, blocker } = situation;
  switch (condition) {
    case 'finished':
      return { state: status === 'done' ? 'done' : 'cancelled' };
    case 'running':
    case 'waiting':
      return { state: condition };
    case 'unknown':
      return blocked('hold', `Signalbox does not know ${unknownState(situation)}.`);
    case 'held':
      return blocked('hold', hold?.reason ?? 'It is paused in Paperclip.');
    case 'backlog':
      return blocked('hold', 'It is in the backlog.');
    case 'with_person':
      return blocked('hold', status === 'in_review' ? 'It is in review.' : 'It is with a person.');
    case 'asking':
      return blocked('question', request?.text ?? '');
    case 'blocked': {
      const lastWords = comments.findLast(
        ({ authorAgentId, authorUserId }) => authorAgentId ?? authorUserId,
      )?.body;
      return blocked(
        'question',
        issue.unblockDescriptor?.action ?? lastWords ?? 'It is blocked, and nothing says by what.',
      );
    }
    case 'dependency_cancelled':
      return blocked('dependency_cancelled', 'An issue that it waits for was cancelled.');
    case 'over_budget':
      return blocked('spend_cap', 'A budget in Paperclip is used up.');
    case 'no_disposition':
      return blocked('attempt_budget', 'Its runs succeed, and leave its status as it was.');
    case 'stopped':
    case 'given_up':
      return blocked(
        'breaker',
        lastRun?.error ?? (blocker ?? recovery)?.nextAction ?? 'Paperclip has stopped trying.',
      );
    case 'agent_away':
      return status === 'blocked' || blocker
        ? blocked('hold', `${situation.agent?.name} cannot take work.`)
        : { state: 'ready' };
    case 'unassigned':
    case 'queued':
    case 'locked':
    case 'idle':
      return { state: 'ready' };
  }
}

/** A run that begins later than this after the last one ended was not woken by it. */
const roundGapMs = 120_000;

function factsOf(record: IssueRecord, rows: RunRows[], context: IssueContext): IssueFacts {
  const { issue, comments } = record;
  const { agents, ids, now, openChildren } = context;
  const last = rows.findLast(({ run }) => hasEnded(run));

  const steeredAt = comments.findLast(
    ({ authorAgentId, authorUserId }) => authorUserId && !authorAgentId,
  )?.createdAt;
  const rounds: Run[] = [];
  for (const run of record.runs.toReversed().filter(hasEnded)) {
    const nextAt = rounds[0]?.createdAt ?? record.runs.find((open) => !hasEnded(open))?.createdAt ?? now;
    const isWoken = run.invocationSource !== 'timer' && !(steeredAt && run.createdAt < steeredAt);
    if (!endedWell(run) || !isWoken || nextAt.getTime() - (run.finishedAt?.getTime() ?? 0) > roundGapMs)
      break;
    rounds.unshift(run);
  }
  const situation = situationOf(record, context);
  return {
    situation,
    daemonId: daemonIdOf(agents.get(issue.assigneeAgentId ?? ''), ids),
    lastRun: last && {
      status: wasHandedOver(last.run) ? 'handed over' : last.run.status,
      endedAt: (last.attempt.endedAt ?? now).toISOString(),
      error: last.attempt.error ? clip(last.attempt.error) : undefined,
    },
    rounds: {
      count: rounds.length,
      since: (rounds[0] ?? issue).createdAt.toISOString(),
      reason: rounds.at(-1)?.wakeReason,
    },
    resting:
      (issue.monitorNextCheckAt &&
        issue.monitorNextCheckAt > now &&
        `Paperclip checks on it at ${issue.monitorNextCheckAt.toISOString()}.`) ||
      (issue.status === 'in_progress' &&
        openChildren > 0 &&
        `It waits for ${plural(openChildren, 'sub-issue')}.`) ||
      undefined,
  };
}
