import { dollars } from '../../model/dollars';
import { errorSignature } from '../../model/error-signature';
import type { FindingCause } from '../../model/finding';
import { duration, plural } from '../../model/text';
import { faultOf, quoted, shortLine } from '../../model/words';

import type { AdvisedSource, OpenMirroredTask, Trouble } from '../adapter';
import { pauseNow } from './agent-plan';
import { companyOf, curlFor, factsOf, fixFor, reassign } from './fixes';
import { cancelledBlockers, type IssueFacts, unknownState } from './situation';

export type Issues = [OpenMirroredTask, ...OpenMirroredTask[]];

export interface TroubleRule {
  cause: FindingCause;
  /** Issues with the same subject are one finding. */
  subjectOf: (facts: IssueFacts, task: OpenMirroredTask) => string;
  /** `facts` are those of the first issue. */
  describe: (
    tasks: Issues,
    facts: IssueFacts,
    source: AdvisedSource,
    now: Date,
  ) => Omit<Trouble, 'cause' | 'subject' | 'taskIds' | 'since'> & { since?: Date };
}

/** "ACM-4 "Fix the login" is", or "3 issues are". */
const these = (tasks: Issues, one: string, many: string) =>
  tasks.length === 1
    ? `${tasks[0].externalId} ${quoted(tasks[0].title)} ${one}`
    : `${plural(tasks.length, 'issue')} ${many}`;

const age = (now: Date, time: Date) => duration(Math.max(1000, now.getTime() - time.getTime()));
const agentOf = ({ situation }: IssueFacts) => situation.agent?.name ?? 'its agent';
const byAgent: TroubleRule['subjectOf'] = ({ situation }) => situation.agent?.id ?? '';
const byIssue: TroubleRule['subjectOf'] = ({ situation }) => situation.issueId;
const byFault: TroubleRule['subjectOf'] = (_, { blockReason }) => errorSignature(blockReason ?? '');
const unblock = { type: 'unblock' } as const;

const needsWord = (tasks: Issues) =>
  tasks.some((task) => factsOf(task).situation.blocker) &&
  'Paperclip will not run it again until a person says what the stopped run had done. Setting it to todo starts nothing.';

function agentsInError(tasks: Issues) {
  const failing = tasks.map(factsOf).filter(({ situation }) => situation.agent?.status === 'error');
  const [name, ...others] = new Set(failing.map(agentOf));
  if (others.length > 0) return `${others.length + 1} of their agents are in the state error.`;
  return name !== undefined && `The agent ${name} is in the state error.`;
}

const question: TroubleRule = {
  cause: 'question',
  subjectOf: byIssue,
  describe: (tasks, { situation: { request } }, source) => ({
    summary: `${these(tasks, 'waits', 'wait')} for a person: ${shortLine(tasks[0].blockReason ?? '')}`,
    evidence: [
      !request && 'It is blocked, and waits for no other issue, so nothing in Paperclip will release it.',
      request?.kind === 'form' &&
        'Paperclip has a form for this. An answer from here reaches the agent as a comment.',
    ],
    fixes: [
      ...fixFor(source, tasks, request && request.kind !== 'form' ? 'Decide' : 'Answer', unblock, {
        needsAnswer: true,
      }),
      ...(factsOf(tasks[0]).situation.agent ? [] : reassign(source, tasks)),
    ],
  }),
};

/** The ways in which an issue gets stuck. */
export const troubles = {
  stopped: {
    cause: 'breaker_open',
    subjectOf: byFault,
    describe: (tasks, facts, source) => ({
      summary: `${these(tasks, 'is', 'are')} blocked after a run ${['cancelled', 'handed over'].includes(facts.lastRun?.status ?? '') ? 'was cancelled' : 'failed'}: ${faultOf(tasks[0].blockReason ?? '')}`,
      evidence: [needsWord(tasks), agentsInError(tasks)],
      fixes: [...fixFor(source, tasks, 'Run again', unblock), ...reassign(source, tasks)],
      ...(!facts.situation.blocker?.recoveryActionId && {
        advice: { text: facts.situation.blocker?.nextAction ?? 'See the issue in Paperclip.', command: null },
      }),
    }),
  },
  given_up: {
    cause: 'breaker_open',
    subjectOf: (facts, task) => `${facts.situation.recovery?.kind} ${byFault(facts, task)}`,
    describe: (tasks, { situation: { recovery }, lastRun }, source) => ({
      summary: `${these(tasks, 'is', 'are')} blocked, since Paperclip has stopped trying: ${
        lastRun?.error
          ? faultOf(lastRun.error)
          : recovery?.kind === 'stranded_assigned_issue'
            ? 'its agent could not be woken at the time'
            : recovery?.kind.replaceAll('_', ' ')
      }`,
      evidence: [
        `Paperclip calls this ${recovery?.kind}, and leaves it blocked even once the cause has gone.`,
      ],
      fixes: [...fixFor(source, tasks, 'Run again', unblock), ...reassign(source, tasks)],
    }),
  },
  agent_away: {
    cause: 'no_daemon',
    subjectOf: (facts, task) => (facts.situation.companyStatus === 'active' ? byAgent(facts, task) : ''),
    describe(tasks, facts, source) {
      const { agent, companyStatus } = facts.situation;
      if (companyStatus !== 'active')
        return {
          summary: `${these(tasks, 'waits', 'wait')}, because the company is ${companyStatus}`,
          evidence: [],
          fixes: [],
          advice: { text: 'Make the company active again in Paperclip, or detach it.', command: null },
        };
      return {
        summary: `${these(tasks, 'is', 'are')} assigned to ${agentOf(facts)}, which is ${agent?.status.replace('_', ' ')}`,
        evidence: [
          agent?.status === 'paused' && 'Resuming the agent alone leaves a blocked issue blocked.',
          needsWord(tasks),
        ],
        fixes: [
          ...fixFor(source, tasks, `Resume ${agentOf(facts)} and run`, unblock),
          ...reassign(source, tasks),
        ],
        ...(agent?.status === 'pending_approval' && {
          advice: { text: 'Approve the hire in Paperclip.', command: null },
        }),
      };
    },
  },
  unassigned: {
    cause: 'no_daemon',
    subjectOf: () => '',
    describe: (tasks, _, source) => ({
      summary: `${these(tasks, 'is', 'are')} assigned to nobody`,
      evidence: ['Paperclip wakes an agent only for an issue that is assigned to it.'],
      fixes: reassign(source, tasks),
      ...(companyOf(source).agents.length === 0 && {
        advice: { text: 'No agent can take work. Hire or resume one.', command: null },
      }),
    }),
  },
  no_disposition: {
    cause: 'crash_loop',
    subjectOf: byAgent,
    describe: (tasks, facts, source) => ({
      summary: `${these(tasks, 'is', 'are')} blocked, because the runs of ${agentOf(facts)} succeed and never set a status`,
      evidence: [
        'An agent must end a run by marking its issue done, in review or blocked. Its log shows what it did instead.',
      ],
      fixes: [...fixFor(source, tasks, 'Run again', unblock), ...reassign(source, tasks)],
      advice: {
        text: 'Mend the agent’s instructions or its access to Paperclip’s API first, or this will come back.',
        command: null,
      },
    }),
  },
  looping: {
    cause: 'crash_loop',
    subjectOf: byIssue,
    describe(tasks, { rounds, situation: { agent }, daemonId }, source, now) {
      const since = new Date(rounds.since);
      const pause = agent &&
        daemonId && {
          label: `Pause ${agent.name}`,
          action: { type: 'drain' as const, daemonIds: [daemonId], deadlineMs: 0 },
          command: curlFor([pauseNow(agent)], companyOf(source)),
        };
      return {
        since,
        summary: `${these(tasks, 'has', 'have')} had ${rounds.count} runs in ${age(now, since)}, each waking the next with no failure, and is not done`,
        evidence: [
          rounds.reason && `The last was woken by ${rounds.reason}.`,
          'No person has commented since they began.',
        ],
        burnsMoney: true,
        fixes: [
          ...(pause ? [pause] : []),
          ...fixFor(source, tasks, 'Hold only this issue', { type: 'hold' }),
        ],
      };
    },
  },
  silent: {
    cause: 'no_progress',
    subjectOf: byAgent,
    describe(tasks, facts, source, now) {
      const { attempt, stateSince, queue } = tasks[0];
      const since = attempt?.progressAt ?? stateSince;
      return {
        since,
        summary: `${these(tasks, 'has', 'have')} shown no output for ${age(now, since)}, although ${agentOf(facts)} is running`,
        evidence: ['Cancelling the run alone would leave the issue blocked.'],
        fixes: [
          ...fixFor(source, tasks, 'Stop it and run again', { type: 'retarget', to: { queue } }),
          ...reassign(source, tasks),
        ],
      };
    },
  },
  locked: {
    cause: 'lease_expired',
    subjectOf: () => '',
    describe: (tasks, _, source) => ({
      summary: `${these(tasks, 'is', 'are')} locked by a run that has ended`,
      evidence: ['No other run can check the issue out while that lock stands.'],
      fixes: fixFor(source, tasks, 'Release and run again', { type: 'poke' }),
    }),
  },
  idle: {
    cause: 'not_claiming',
    subjectOf: byAgent,
    describe: (tasks, facts, source) => ({
      summary: `${these(tasks, 'is', 'are')} assigned to ${agentOf(facts)}, and no run is under way or queued`,
      evidence: [
        facts.lastRun
          ? `Its last run ${facts.lastRun.status === 'succeeded' ? 'succeeded, and left it unfinished' : `ended as ${facts.lastRun.status}`}.`
          : 'It has never run. See that the agent may be woken on demand.',
      ],
      fixes: [
        ...fixFor(source, tasks, `Wake ${agentOf(facts)}`, { type: 'poke' }),
        ...reassign(source, tasks),
      ],
    }),
  },
  queued: {
    cause: 'backlog',
    subjectOf: byAgent,
    describe: (tasks, facts, source, now) => ({
      summary: `${these(tasks, 'has', 'have')} had a run queued for ${agentOf(facts)} for ${age(now, tasks[0].stateSince)}`,
      evidence: ['The agent has as many runs as it may, or the run waits for the time of a retry.'],
      fixes: reassign(source, tasks),
    }),
  },
  asking: question,
  blocked: question,
  over_budget: {
    cause: 'spend_cap',
    subjectOf: (facts, task) => facts.situation.budget?.id ?? byAgent(facts, task),
    describe(tasks, facts, source) {
      const { budget } = facts.situation;
      if (!budget)
        return {
          summary: `${these(tasks, 'waits', 'wait')}, because ${agentOf(facts)} is paused for its budget`,
          evidence: ['Someone chose to keep it paused.'],
          fixes: reassign(source, tasks),
          advice: { text: 'Raise its budget in Paperclip.', command: null },
        };
      const { scopeType, scopeName, amountLimit, amountObserved } = budget;
      const maxCostUsd = Math.ceil((2 * Math.max(amountLimit, amountObserved)) / 100);
      return {
        summary: `${these(tasks, 'waits', 'wait')}, because the ${scopeType} ${scopeName} has spent ${dollars(amountObserved / 100)} of a budget of ${dollars(amountLimit / 100)}`,
        evidence: [needsWord(tasks)],
        fixes: [
          ...fixFor(source, tasks, 'Raise the budget', { type: 'adjust', maxCostUsd }),
          ...(scopeType === 'agent' ? reassign(source, tasks) : []),
        ],
      };
    },
  },
  dependency_cancelled: {
    cause: 'dependency_cancelled',
    subjectOf: ({ situation }) => cancelledBlockers(situation)[0]?.id ?? '',
    describe: (tasks, { situation }, source) => ({
      summary: `${these(tasks, 'is', 'are')} blocked by ${quoted(cancelledBlockers(situation)[0]?.title ?? '')}, which was cancelled`,
      evidence: ['In Paperclip only a blocker that is done lets an issue run.'],
      fixes: [
        ...fixFor(source, tasks, 'Go on without it', unblock),
        ...fixFor(source, tasks, 'Cancel', { type: 'cancel' }),
      ],
    }),
  },
  forgotten: {
    cause: 'forgotten',
    subjectOf: ({ situation }) => situation.hold?.holdId ?? '',
    describe: (tasks, _, source, now) => ({
      summary: `${these(tasks, 'has', 'have')} been paused for ${age(now, tasks[0].stateSince)}: ${shortLine(tasks[0].blockReason ?? '')}`,
      evidence: ['The pause has no end, and lasts until someone lifts it.'],
      fixes: fixFor(source, tasks, 'Lift the hold', unblock),
    }),
  },
  unknown: {
    cause: 'invalid_state',
    subjectOf: ({ situation }) => unknownState(situation) ?? '',
    describe: (tasks, { situation }, source) => ({
      summary: `Paperclip at ${companyOf(source).origin} has ${unknownState(situation)}, which Signalbox does not know`,
      evidence: [`${these(tasks, 'is', 'are')} shown as on hold, and may well be moving.`],
      fixes: [],
      advice: { text: 'Look at it in Paperclip. A newer Signalbox may know the state.', command: null },
    }),
  },
} satisfies Record<string, TroubleRule>;

export type TroubleName = keyof typeof troubles;
