import { isFailure } from '../../model/attempt';
import type { TaskState } from '../../model/task';
import { plural } from '../../model/text';
import { faultOf } from '../../model/words';
import type { Db } from '../../platform/database';
import { groupBy } from '../../platform/group';
import type { TriedTask } from './open-work';
import type { Ranked } from './rank';
import type { Some } from './rule';
import { ago, listed } from './words';

/** The audit log has no index by finding, so a trial is looked for among this many of its latest entries. */
const searchedActions = 1000;

/** What became of a tried task that has not failed, by its state. */
const resultIn: Record<TaskState, string> = {
  done: 'finished',
  running: 'still running',
  ready: 'still to run',
  waiting: 'waiting',
  blocked: 'blocked',
  cancelled: 'cancelled',
};

/**
 * The tasks of the latest trial of each finding and paused queue, by the finding's key or the queue's name. A trial is
 * an action on only some of a finding's tasks, or a resume of single tasks in a paused queue.
 */
async function loadTrials(db: Db) {
  const rows = await db.$queryRaw<(TriedTask & { subject: string })[]>`
    WITH recent AS (SELECT * FROM action ORDER BY id DESC LIMIT ${searchedActions}),
    trial AS (
      SELECT x.id, x."createdAt", x.request #>> '{filter,findingKey}' AS subject, NULL AS queue FROM recent x
      WHERE x.type IN ('unblock', 'retarget') AND x.request ->> 'limit' IS NOT NULL AND x."undoesId" IS NULL
      UNION ALL
      SELECT x.id, x."createdAt", q.name, q.name FROM recent x JOIN queue q ON q."pausedAt" <= x."createdAt"
      WHERE x.type = 'resume' AND x."undoesId" IS NULL),
    tried AS (
      SELECT x.subject, x."createdAt" AS "triedAt", r.position, t.id, t.title, t.state::text,
        rank() OVER (PARTITION BY x.subject ORDER BY x.id DESC) AS place
      FROM trial x JOIN action_result r ON r."actionId" = x.id AND r.outcome = 'applied'
      JOIN task t ON t.id = r."targetId" AND t.queue = coalesce(x.queue, t.queue)
      WHERE x.subject IS NOT NULL AND NOT EXISTS (SELECT FROM action WHERE "undoesId" = x.id))
    SELECT t.subject, t.id, t.title, t.state, t."triedAt", a.outcome::text, a.error
    FROM tried t LEFT JOIN LATERAL (
      SELECT outcome, error FROM attempt
      WHERE "taskId" = t.id AND "startedAt" >= t."triedAt" AND outcome IS NOT NULL ORDER BY number DESC LIMIT 1) a ON true
    WHERE place = 1 ORDER BY position`;
  return groupBy(rows, ({ subject }) => subject);
}

/** Adds to each of our own findings how its latest trial went. */
export async function withTrials(db: Db, roots: Ranked[]): Promise<Ranked[]> {
  if (roots.length === 0) return roots;
  const trials = await loadTrials(db);
  return roots.map((root) => {
    const tried = trials.get(root.queues?.[0] ?? root.key);
    return tried && !root.snapshot.source && tried[0].triedAt >= root.since ? addTrial(root, tried) : root;
  });
}

function addTrial(root: Ranked, tried: Some<TriedTask>): Ranked {
  const { snapshot, error, summaryWith } = root;
  const errorOf = ({ state, outcome, error }: TriedTask) =>
    state !== 'done' && isFailure(outcome) ? (error ?? '') : null;
  const isNew = (text: string) => error != null && snapshot.signature(text) !== snapshot.signature(error);
  const newError = tried.flatMap((task) => errorOf(task) ?? []).find(isNew);

  const results = groupBy(tried, (task) => {
    const failure = errorOf(task);
    if (failure === null) return resultIn[task.state];
    return error == null ? 'failed' : `failed with ${isNew(failure) ? 'a new' : 'the same'} error`;
  });
  const counts = [...results].map(([result, tasks]) => `${tasks.length} ${result}`);
  const lead = `Of ${plural(tried.length, 'task')} tried ${ago(snapshot, tried[0].triedAt)}, ${listed(counts, 8)}`;
  const restated = newError && summaryWith?.(faultOf(newError));
  return {
    ...root,
    tried,
    summary: restated ?? root.summary,
    evidence: [
      newError && !restated ? `${lead}. The new error: ${faultOf(newError)}` : `${lead}.`,
      restated && `The earlier error: ${faultOf(error ?? null)}`,
      ...root.evidence,
    ],
  };
}
