import type { Decision } from '../../model/action';
import type { RequestedAction } from '../adapter';
import { assign, type Call, isWake, patch, post, type Recipe, wake } from './calls';
import { cancelledBlockers, canWork, openBlockers, type Situation } from './situation';

const attestation: Decision = {
  text: 'Paperclip runs it again only on a person’s word. Read the log: what had the stopped run done?',
  options: [
    { id: 'not_performed', label: 'Nothing that matters outside its own files' },
    { id: 'mixed', label: 'Some of its actions, which my reason names' },
    { id: 'completed', label: 'All the actions that it began' },
  ],
};

const approveOrReject: Decision = {
  text: 'The agent waits for a yes or a no.',
  options: [
    { id: 'approve', label: 'Approve' },
    { id: 'reject', label: 'Reject' },
  ],
};

function ask(decision: Decision, { decision: chosen }: RequestedAction) {
  const option = decision.options.find(({ id }) => id === chosen);
  return {
    option: option ?? { id: `CHOOSE:${decision.options.map(({ id }) => id).join('|')}`, label: '' },
    asks: { ...decision, decided: option !== undefined },
  };
}

/** Lifts each thing that keeps the issue from its agent. Paperclip takes most of these calls alone, and starts nothing.
 * `holderId` is its present assignee, where the situation names the one that it is to go to. */
export function restore(
  situation: Situation,
  action: RequestedAction,
  holderId = situation.agent?.id,
): Recipe | string {
  const { issueId, status, agent, budget, hold, request, blocker, recovery, companyStatus } = situation;
  const issue = `/issues/${issueId}`;
  const { reason = '' } = action;
  if (!agent) return 'It is assigned to no agent. Re-target it.';
  if (budget || agent.pauseReason === 'budget') return 'Its budget is used up. Raise that.';
  if (companyStatus !== 'active') return `The company is ${companyStatus}. Change that in Paperclip.`;
  if (!canWork(agent) && agent.status !== 'paused')
    return `${agent.name} is ${agent.status.replace('_', ' ')}. Re-target it.`;
  if (hold && hold.rootIssueId !== issueId)
    return 'It is paused together with an issue above it. Unblock that one.';
  if (blocker && !blocker.recoveryActionId)
    return blocker.nextAction ?? 'Paperclip holds it for a reason that we cannot lift.';

  const calls: Call[] = [];
  let asks: Recipe['asks'];
  if (hold)
    calls.push(
      post(`${issue}/tree-holds/${hold.holdId}/release`, { reason: reason.slice(0, 1000) }, 'ends its pause'),
    );
  if (agent.status === 'paused')
    calls.push(post(`/agents/${agent.id}/resume`, {}, `resumes ${agent.name}, for all its issues`));
  if (agent.status === 'error')
    calls.push(post(`/agents/${agent.id}/clear-error`, {}, `clears the error of ${agent.name}`));
  if (situation.staleLockId)
    calls.push(post(`${issue}/admin/force-release`, {}, 'takes the lock from the run that has ended'));

  if (request && request.kind !== 'form' && !hold && !blocker) {
    const asked = ask(approveOrReject, action);
    asks = asked.asks;
    calls.push(decide(situation, request, asked.option.id, reason));
  }
  if (blocker) {
    const asked = ask(attestation, action);
    asks = asked.asks;
    calls.push(...reconcile(situation, holderId, asked.option, reason));
  } else if (recovery) {
    calls.push(
      post(
        `${issue}/recovery-actions/resolve`,
        { actionId: recovery.id, ...restored(reason) },
        'hands it back to its agent',
      ),
    );
  } else {
    if (!hold || status === 'blocked') calls.push(...reopen(situation, action));
    calls.push(wake(agent.id, { issueId }, 'wakes its agent, unless a run has begun'));
  }
  const stillWaits = openBlockers(situation).length > 0 || (hold && (status === 'backlog' || request));
  if (!stillWaits) return { calls, asks, agentId: agent.id };
  return { calls: calls.filter((call) => !isWake(call)), asks, until: (now) => !now.hold && !now.blocker };
}

const restored = (resolutionNote: string) => ({
  outcome: 'restored',
  sourceIssueStatus: 'todo',
  resolutionNote,
});

/** Paperclip takes the attestation only while the issue is with the agent whose run it is about. */
function reconcile(
  situation: Situation,
  holderId: string | undefined,
  { id, label }: { id: string; label: string },
  reason: string,
): Call[] {
  const { issueId, agent, blocker, status } = situation;
  const executionReconciliation = {
    runId: blocker?.runId,
    providerStopped: true,
    actionOutcome: id,
    outcomeEvidence: `Attested in Signalbox. ${label && `${label}: `}${reason}`.slice(0, 12_000),
  };
  const body = { actionId: blocker?.recoveryActionId, ...restored(reason), executionReconciliation };
  const resolve = post(
    `/issues/${issueId}/recovery-actions/resolve`,
    body,
    'records your word and your reason',
  );
  // A reviewer's run is the exception.
  const runnerId = (status !== 'in_review' && blocker?.agentId) || holderId;
  return [
    ...(runnerId && runnerId !== holderId
      ? [assign(situation, runnerId, 'gives it back to the agent whose run it was')]
      : []),
    resolve,
    ...(agent && runnerId !== agent.id ? [assign(situation, agent.id, `assigns it to ${agent.name}`)] : []),
  ];
}

function decide(
  { issueId }: Situation,
  { kind, id }: NonNullable<Situation['request']>,
  choice: string,
  reason: string,
): Call {
  const does =
    { approve: 'approves the request', reject: 'rejects the request' }[choice] ?? 'gives your decision';
  if (kind === 'approval') return post(`/approvals/${id}/${choice}`, { decisionNote: reason }, does);
  const path = `/issues/${issueId}/interactions/${id}`;
  if (choice === 'approve') return post(`${path}/accept`, {}, does);
  if (choice === 'reject') return post(`${path}/reject`, { reason: reason.slice(0, 4000) }, does);
  // A command that is pasted as it stands must decide nothing.
  return post(`${path}/CHOOSE:accept|reject`, {}, does);
}

function reopen(situation: Situation, { type, reason }: RequestedAction): Call[] {
  if (type === 'poke') return [];
  const dropped = cancelledBlockers(situation);
  const kept = situation.blockedBy.filter((issue) => !dropped.includes(issue)).map(({ id }) => id);
  const body = { status: 'todo', comment: reason, ...(dropped.length > 0 && { blockedByIssueIds: kept }) };
  const does = `${dropped.length > 0 ? 'drops the cancelled blocker and ' : ''}sets it to todo, with the reason as a comment`;
  return [patch(`/issues/${situation.issueId}`, body, does)];
}
