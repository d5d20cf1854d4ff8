import { duration } from '../../../model/text';
import { quoted, shortLine, times } from '../../../model/words';
import { fixFor, restart } from '../fixes';
import { factsOf } from '../kanban-task';
import type { WorkerFacts } from '../worker';
import type { Task, JudgementBuilder } from './judgement-builder';

/** Hermes itself takes a run for overlong after four hours, but only if its heartbeats have stopped too. */
const longRunMs = 4 * 3_600_000;
const timesLongest = 3;
/** Hermes bears a worker's silence this long. */
const silenceMs = 3_600_000;

export function judgeRunning(builder: JudgementBuilder): void {
  const { ageMs, age, graceMs, board } = builder;
  const longestMs = new Map(board.longestRunsMs);
  for (const task of builder.open()) {
    const [{ attempt }, { worker }] = [task, factsOf(task)];
    if (!attempt || !worker) continue;
    const { startedAt, progressAt } = attempt;
    const { maxRuntimeMs, outside, unclaimed } = worker;
    const quietMs = ageMs(progressAt ?? startedAt);
    const running = `Running for ${age(startedAt)}`;
    const usualMs = longestMs.get(task.queue) ?? 0;

    if (worker.survivedKills > 0) survivor(builder, task, worker);
    // Reclaiming would kill a worker that is at work, or start a second one beside it.
    else if ((unclaimed || task.leaseExpired) && !outside && progressAt && quietMs <= graceMs)
      builder.fine(task, `${running}. Its claim has lapsed, but its worker sends heartbeats.`);
    else if (task.leaseExpired || (outside && builder.mayLoop(task))) continue;
    else if (maxRuntimeMs && ageMs(startedAt) > maxRuntimeMs + graceMs)
      overlong(
        builder,
        task,
        worker,
        `Its max runtime is ${duration(maxRuntimeMs)}, and no dispatcher on its host has enforced that.`,
      );
    // Nothing heartbeats for an outside worker, so only its claim says whether it lives.
    else if (outside)
      builder.fine(task, `${running} outside the dispatcher, under a claim that still holds.`);
    else if (quietMs > builder.work.thresholds.noProgressMs) {
      if (maxRuntimeMs && quietMs < silenceMs) builder.fine(task, `${running}, within its max runtime.`);
    } else if (
      !maxRuntimeMs &&
      ageMs(worker.news?.at ?? startedAt) > Math.max(longRunMs, timesLongest * usualMs)
    )
      overlong(
        builder,
        task,
        worker,
        `It has no max runtime, so Hermes will never end it.${usualMs ? ` The longest finished run of ${task.queue} took ${duration(usualMs)}.` : ''}`,
      );
  }
}

function survivor(
  builder: JudgementBuilder,
  task: Task,
  { host, pid, survivedKills, survivedSince }: WorkerFacts,
): void {
  builder.stuck([task], {
    cause: 'lease_expired',
    subject: `survivor ${task.id}`,
    summary: `The worker of ${quoted(task.title)} has hung, and survives being killed`,
    evidence: [
      `The dispatcher has tried ${times(survivedKills)} to kill process ${pid} on ${host}. It keeps the claim, so that no second worker starts beside it.`,
    ],
    since: new Date(survivedSince ?? task.stateSince),
    fixes: [],
    advice: {
      text: 'Do not release the task by hand. A process that outlives SIGKILL is stuck in the kernel, on a dead mount or at a memory limit. Relieve that host, and the dispatcher starts the task again once the process has gone.',
      command: pid ? `ps -o pid,stat,wchan,args -p ${pid}` : null,
    },
  });
}

function overlong(builder: JudgementBuilder, task: Task, { news }: WorkerFacts, limit: string): void {
  const since = task.attempt?.startedAt ?? task.stateSince;
  builder.stuck([task], {
    cause: 'long_running',
    subject: task.id,
    summary: `${quoted(task.title)} has run for ${builder.age(since)} without finishing`,
    evidence: [
      news
        ? `It last said something new ${builder.age(news.at)} ago: ${shortLine(news.text)}`
        : 'It has said nothing. Its heartbeats are automatic, and prove only that the process lives.',
      limit,
    ],
    since,
    burnsMoney: true,
    fixes: [
      ...restart(builder.source, [task]),
      ...fixFor(builder.source, [task], 'Stop it and hold it', {
        type: 'hold',
        reason: 'it ran too long',
      }),
    ],
    advice: { text: 'Read the end of its log first. Create such tasks with --max-runtime.', command: null },
  });
}
