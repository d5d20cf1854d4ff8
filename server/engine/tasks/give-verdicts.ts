import type * as z from 'zod';
import { ActionReport, type ActionResult } from '../../model/action';
import { invalid } from '../../model/errors';
import { limits } from '../../model/limits';
import { VerdictsRequest, whyNotApprover } from '../../model/review';
import { jsonBytes, plural } from '../../model/text';
import { commit } from '../../platform/commit';
import { byId, idsOf } from '../../platform/group';
import { fitting } from '../../platform/paging';
import { transactAndRollBack, type Tx } from '../../platform/transaction';
import { verb } from '../../platform/verb';
import { builtOn } from '../readers/built-on';
import { taskFilter } from '../readers/task-filter';
import { addFeedback } from '../transitions/add-feedback';
import { addToAuditLog, resultFor } from '../transitions/audit-log';
import { approveResults, rejectResults } from '../transitions/judge-results';
import { retakeKeys } from '../transitions/task-keys';
import { type LockedTask, lockTasks } from '../transitions/task-rows';

type Request = z.output<typeof VerdictsRequest>;

/** It answers as an action does, and a preview is likewise the same transaction rolled back. */
export const giveVerdicts = verb({
  summary: 'Approve many results or request changes to them, or preview that',
  allow: ['reviewer'],
  input: VerdictsRequest,
  output: ActionReport,
  async run(ctx, request) {
    if (!request.taskIds === !request.filter) throw invalid('body', 'Needs exactly one of taskIds, filter');
    if (request.verdict === 'request_changes' && !request.text.trim() && !request.dryRun)
      throw invalid('text', 'Must not be blank');
    const work = (tx: Tx) => judge(tx, request);
    return request.dryRun ? transactAndRollBack(ctx, ctx.principal.actor, work) : commit(ctx, work);
  },
});

async function judge(tx: Tx, request: Request): Promise<ActionReport> {
  const { verdict, taskIds, filter, text, score, reopen, dryRun } = request;
  const selected = await select(tx, request);
  const ids = selected.slice(0, limits.actionTargets);
  const locked = byId(await lockTasks(tx, ids));
  const reopened =
    verdict === 'request_changes' && reopen
      ? [...locked.values()].filter((task) => !whyNot(task, request, tx.actor))
      : [];
  const keysTaken = await retakeKeys(tx, reopened);
  const results = ids.map((id): ActionResult => {
    const task = locked.get(id);
    if (!task) return resultFor({ id, title: id }, 'failed', `There is no task ${id}.`);
    const why = whyNot(task, request, tx.actor) ?? keysTaken.get(id);
    return {
      ...resultFor(task, why ? 'skipped' : 'applied', why ?? detailOf(request)),
      version: task.version,
    };
  });
  const tasks = results.flatMap(
    ({ targetId, outcome }) => (outcome === 'applied' && locked.get(targetId)) || [],
  );

  const warnings = await warningsBefore(tx, request, tasks);
  if (selected.length > ids.length)
    warnings.push(
      `One request takes ${plural(limits.actionTargets, 'task')}. Narrow the filter for the rest.`,
    );
  await addFeedback(
    tx,
    tasks.map((task) => ({ task, kind: verdict, text, score, attemptId: task.resultAttemptId })),
  );
  if (verdict === 'approve') await approveResults(tx, tasks);
  else await rejectResults(tx, tasks, reopen);

  const summary = await summarise(tx, request, tasks, results.length);
  if (!dryRun) {
    const after = byId(await lockTasks(tx, idsOf(tasks)));
    for (const result of results) result.version = after.get(result.targetId)?.version ?? result.version;
  }
  const entry = { type: verdict, summary, reason: text, request: { taskIds, filter }, results };
  const id = dryRun ? null : await addToAuditLog(tx, entry);
  const shown = fitting(results, (result) => jsonBytes(result) + 1);
  return { id, summary, warnings, undoable: false, pokeIds: [], results: shown };
}

/** After a preview, a filter's tasks are those that the preview showed, so that no result is judged unseen. */
async function select(tx: Tx, { taskIds, filter = {}, expectedVersions }: Request): Promise<string[]> {
  if (taskIds) return [...new Set(taskIds)];
  if (expectedVersions) return Object.keys(expectedVersions);
  return idsOf(
    await tx.db.$queryRaw<{ id: string }[]>`
      SELECT t.id FROM task t WHERE t.state = 'done' AND t."sourceId" IS NULL AND ${taskFilter(filter)}
      ORDER BY t.id LIMIT ${limits.actionTargets + 1}`,
  );
}

function whyNot(task: LockedTask, request: Request, actor: string): string | undefined {
  const { verdict, filter, score, reopen, expectedVersions } = request;
  if (task.sourceId) return 'It is a read-only copy from another system.';
  if (!task.resultAttemptId) return `It is ${task.state}, and has no result to judge.`;
  if (expectedVersions && expectedVersions[task.id] !== task.version)
    return expectedVersions[task.id] ? 'It has changed since the preview.' : 'The preview left it alone.';
  if (verdict === 'request_changes')
    return task.review === verdict && !reopen && score === undefined
      ? 'Changes are requested already.'
      : undefined;

  // A broad filter must not overrule another reviewer in passing.
  if (filter && task.review === 'request_changes' && filter.review !== task.review)
    return 'A reviewer has requested changes. Name it, to approve it all the same.';
  if (filter && task.questioned && !filter.questioned)
    return 'It rests on a rejected result. Name it, to approve it all the same.';
  if (task.review === verdict && !task.questioned && score === undefined) return 'It is approved already.';
  return whyNotApprover(task, actor);
}

function detailOf({ verdict, reopen, score, dryRun }: Request): string {
  const scored = score === undefined || dryRun ? '' : ` with a score of ${score}`;
  if (verdict === 'approve') return `Approved${scored}.`;
  return `Changes requested${scored}${reopen ? ', and it runs again' : ''}.`;
}

async function warningsBefore(tx: Tx, { verdict }: Request, tasks: LockedTask[]): Promise<string[]> {
  if (verdict === 'approve') {
    const { length } = tasks.filter(({ review, questioned }) => questioned || review === 'request_changes');
    return length > 0
      ? [`This overrules a rejection of ${plural(length, 'result')}, or of what went into them.`]
      : [];
  }
  const { length } = await builtOn(tx.db, idsOf(tasks));
  return length > 0
    ? [
        `${plural(length, 'other task was', 'other tasks were')} built on these results, and will be questioned.`,
      ]
    : [];
}

/** "Approves 3 results, and releases 2 tasks that waited for that." */
async function summarise(tx: Tx, { verdict, reopen, dryRun }: Request, tasks: LockedTask[], matched: number) {
  const tense = (will: string, did: string) => (dryRun ? will : did);
  if (tasks.length === 0)
    return matched === 0 ? 'Nothing matches.' : `${tense('Changes', 'Changed')} nothing.`;
  const results = plural(tasks.length, 'result');
  if (verdict === 'request_changes') {
    const again = `, and ${tense('reopens', 'reopened')} ${tasks.length === 1 ? 'its task' : 'their tasks'}`;
    return `${tense('Requests', 'Requested')} changes to ${results}${reopen ? again : ''}.`;
  }
  const [{ count }] = await tx.db.$queryRaw<[{ count: number }]>`
    SELECT count(*)::int FROM task t WHERE t.state = 'ready' AND t."stateSince" = ${tx.now}::timestamptz AND t.id = ANY(ARRAY(
      SELECT "taskId" FROM dependency WHERE "dependsOnId" = ANY(${idsOf(tasks.filter((task) => task.needsApproval))}::text[])))`;
  const released = `, and ${tense('releases', 'released')} ${plural(count, 'task')} that waited for that`;
  return `${tense('Approves', 'Approved')} ${results}${count > 0 ? released : ''}.`;
}
