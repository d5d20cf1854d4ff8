import * as z from 'zod';
import { storable } from '../../platform/storable';
import type { Api } from './api';
import type { Mask } from './masking';
import {
  Approval,
  Comment,
  Cost,
  hasEnded,
  hasFailed,
  type Hold,
  HoldState,
  Interaction,
  isFinished,
  isRunning,
  Issue,
  Run,
  RunOfIssue,
  type Wake,
  Wakes,
} from './records';
import { readFault } from './run-log';

/** All that decides whether an issue can move. */
export interface IssueState {
  issue: Issue;
  /** The oldest first. */
  runs: Run[];
  approvals: Approval[];
  interactions: Interaction[];
  hold: Hold | undefined;
}

export interface IssueRecord extends IssueState {
  comments: Comment[];
  wakes: Wake[];
  /** Without that of its sub-issues. */
  cost: Cost;
  /** What the logs of its last failed runs give as the cause, by the run's id. */
  faults: Map<string, string>;
}

/** Runs as the company's list gave them, with the fields that an issue's own list lacks. */
export type KnownRuns = Map<string, Run>;

/** A run on a timer is for no issue, and counts for this one while it holds it, or once it has ended. */
export async function readRuns(
  api: Api,
  issue: Pick<Issue, 'id' | 'executionRunId' | 'checkoutRunId'>,
): Promise<Run[]> {
  const { id, executionRunId, checkoutRunId } = issue;
  const locks = new Set([executionRunId ?? [], checkoutRunId ?? []].flat());
  const listed: Run[] = (await api.find(`/issues/${id}/runs`, z.array(RunOfIssue))) ?? [];
  const runs = listed.filter(
    (run) => run.issueId === id || locks.has(run.id) || (!run.issueId && hasEnded(run)),
  );
  for (const runId of locks) {
    const run = runs.some((run) => run.id === runId)
      ? undefined
      : await api.find(`/heartbeat-runs/${runId}`, Run);
    if (run) runs.push(run);
  }
  return runs.sort((a, b) => a.createdAt.getTime() - b.createdAt.getTime());
}

/** Undefined for an issue that was deleted or hidden. */
export async function readIssueState(api: Api, id: string): Promise<IssueState | undefined> {
  const issue = await api.find(`/issues/${id}`, Issue);
  if (!issue || issue.hiddenAt) return undefined;
  const isOpen = !isFinished(issue);
  const [runs, approvals = [], interactions = [], holds] = await Promise.all([
    readRuns(api, issue),
    api.find(`/issues/${id}/approvals`, z.array(Approval)),
    isOpen ? api.find(`/issues/${id}/interactions`, z.array(Interaction)) : undefined,
    isOpen ? api.find(`/issues/${id}/tree-control/state`, HoldState) : undefined,
  ]);
  return { issue, runs, approvals, interactions, hold: holds?.activePauseHold };
}

/** Paperclip keeps wake requests on show for so long. */
const wakeLifeMs = 14 * 86_400_000;
const explainedRuns = 5;

interface Reading {
  mask: Mask;
  known: KnownRuns;
  hasChildren: boolean;
  earlier: IssueRecord | undefined;
}

export async function readIssue(
  api: Api,
  id: string,
  { mask, known, hasChildren, earlier }: Reading,
): Promise<IssueRecord | undefined> {
  const state = await readIssueState(api, id);
  if (!state) return undefined;
  const hasWakes = !isFinished(state.issue) || Date.now() - state.issue.updatedAt.getTime() < wakeLifeMs;
  const [comments, wakes = [], cost] = await Promise.all([
    readComments(api, id),
    hasWakes ? api.find(`/issues/${id}/diagnostics/wakes`, Wakes) : undefined,
    readCost(api, id, hasChildren),
  ]);

  const runs: Run[] = [];
  for (const run of state.runs) {
    const full = known.get(run.id) ?? earlier?.runs.find(({ id }) => id === run.id);
    const isCurrent = full?.status === run.status;
    // How long a run has been silent, and why the last one ended, are only in its own record.
    const matters = isRunning(run) || (run === state.runs.at(-1) && !isFinished(state.issue));
    runs.push((isCurrent ? full : matters && (await api.find(`/heartbeat-runs/${run.id}`, Run))) || run);
  }
  const faults = new Map(earlier?.faults);
  for (const run of runs.filter(hasFailed).slice(-explainedRuns)) {
    const fault = faults.get(run.id) ?? (await readFault(api, run, mask));
    if (fault) faults.set(run.id, fault);
  }
  return { ...storable({ ...state, runs, comments, wakes, cost }, mask), faults };
}

const pageComments = 500;

async function readComments(api: Api, id: string): Promise<Comment[]> {
  const comments: Comment[] = [];
  for (let after = ''; ;) {
    const page =
      (await api.find(`/issues/${id}/comments?order=asc&limit=${pageComments}${after}`, z.array(Comment))) ??
      [];
    comments.push(...page);
    const next = `&after=${page.at(-1)?.id}`;
    if (page.length < pageComments || next === after) return comments.filter(({ deletedAt }) => !deletedAt);
    after = next;
  }
}

const noCost: Cost = { costCents: 0, inputTokens: 0, cachedInputTokens: 0, outputTokens: 0 };

async function readCost(api: Api, id: string, hasChildren: boolean): Promise<Cost> {
  const path = `/issues/${id}/cost-summary`;
  // The part is read last, so that a sub-issue's cost that arrives in between is not taken for this issue's.
  const cost = { ...((await api.find(path, Cost)) ?? noCost) };
  const below = (hasChildren && (await api.find(`${path}?excludeRoot=true`, Cost))) || noCost;
  for (const name of Cost.keyof().options) cost[name] = Math.max(0, cost[name] - below[name]);
  return cost;
}
