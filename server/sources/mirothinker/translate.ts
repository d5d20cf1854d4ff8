import { limits } from '../../model/limits';
import { clip, excerpt } from '../../model/text';
import { type Mirror, noRows } from '../mirror';
import type { MirrorIds } from '../mirror-ids';
import type { Log } from './log';
import { modelSpans } from './model-spans';
import type { Run } from './run';
import { RunWriter } from './run-writer';

const queue = 'mirothinker';
const titleLength = 120;
/** A run holds no lease. It gets one that never ends, so that only a lack of progress raises a finding. */
const noLeaseMs = 100 * 365 * 86_400_000;

/** One run is a brief with one task and one attempt. Its agents are daemons, and its model calls are spans. */
export function translate(log: Log, run: Run, ids: MirrorIds): Mirror {
  const { start_time: startedAt, status } = log;
  const externalId = clip(log.task_id, limits.nameLength);
  const [briefId, taskId, attemptId] = (['brief', 'task', 'attempt'] as const).map((kind) =>
    ids(kind, startedAt, externalId),
  ) as [string, string, string];
  const body = log.input.task_description;
  const title = clip(body.trim().replace(/\s+/g, ' '), titleLength) || externalId;

  const outcome = status === 'success' ? 'completed' : status === 'failed' ? 'failed' : null;
  const asOf = log.end_time && log.end_time > run.lastStepAt ? log.end_time : run.lastStepAt;
  const error = outcome === 'failed' ? clip(log.error, limits.errorLength) || 'The run failed.' : null;
  const judged = log.final_judge_result && { judged: log.final_judge_result };
  const result = outcome === 'completed' ? { output: log.final_boxed_answer, ...judged } : null;

  const rows = noRows();
  const writer = new RunWriter(rows, ids, { briefId, taskId, attemptId, externalId, queue });
  const main = writer.daemonOf(run.agents[0], null);
  const ofAttempt = { attemptId, number: 1 };
  writer.record(startedAt, main, { kind: 'brief.created', data: { title, revision: 1 } });
  writer.record(startedAt, main, {
    kind: 'task.created',
    data: { title, queue, state: 'ready', dependsOn: [], createdByAttemptId: null },
  });
  writer.record(startedAt, main, {
    kind: 'attempt.claimed',
    data: {
      ...ofAttempt,
      daemonId: main.id,
      daemon: { name: main.name, generation: main.generation },
      briefRevision: 1,
      dependencies: [],
      feedbackIds: [],
      signalIds: [],
    },
  });
  writer.writeRun(run, main);
  if (result)
    writer.record(asOf, main, {
      kind: 'attempt.completed',
      data: { ...ofAttempt, result: excerpt(result) },
    });
  if (error)
    writer.record(asOf, main, { kind: 'attempt.failed', data: { ...ofAttempt, error: clip(error) } });

  const common = { externalId, externalStatus: clip(status, limits.nameLength) || null, queue };
  const known = ['running', 'success', 'failed'].includes(status);
  return {
    ...rows,
    asOf,
    facts: {},
    warnings: known ? [] : [`Its status is "${common.externalStatus ?? ''}", which was read as running.`],
    briefs: [{ id: briefId, externalId, title, body, author: queue, createdAt: startedAt }],
    tasks: [
      {
        ...common,
        id: taskId,
        briefId,
        title,
        // Nothing runs a failed log again, so it is over and not blocked.
        state: result ? 'done' : error ? 'cancelled' : 'running',
        stateSince: outcome ? asOf : startedAt,
        attemptCount: 1,
        lastError: error && clip(error),
        resultAttemptId: result && attemptId,
        createdAt: startedAt,
        external: { rollbackLimitReached: run.agents.some(({ limit }) => limit !== null) },
      },
    ],
    attempts: [
      {
        ...common,
        id: attemptId,
        taskId,
        number: 1,
        daemonId: main.id,
        startedAt,
        leaseExpiresAt: outcome ? asOf : new Date(asOf.getTime() + noLeaseMs),
        progressAt: run.lastStepAt,
        turnCount: rows.turns.length,
        endedAt: outcome && asOf,
        outcome,
        error,
        result,
      },
    ],
    spans: modelSpans(log, run, attemptId, writer.idOf),
  };
}
