import { readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { type Card, lastEvent } from './cards';
import type { KanbanTask } from './kanban-task';
import type { Recipe } from './recipes';

/** A worker that has sent a heartbeat within this time is taken to be alive. They come once a minute. */
const aliveMs = 5 * 60_000;

/** A process id is used again, so the process must also have the task on its command line. */
function stillRuns(pid: number, taskId: string): boolean {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(taskId);
  } catch {
    return false;
  }
}

/** Why these commands would leave two workers on the task, if they would. Hermes itself never checks. */
export function secondWorkerRisk(
  task: KanbanTask,
  card: Card,
  { move }: Recipe,
  now: Date,
): string | undefined {
  if (!task.worker) return undefined;
  const { host, pid, outside, unclaimed } = task.worker;
  const runsHere = host === hostname() && pid !== null && stillRuns(pid, task.id);
  const second = 'and the task would get a second one beside it';
  if (task.status !== 'running')
    return move === 'unblock' && runsHere
      ? `Its last worker still runs, ${second}. End process ${pid} first.`
      : undefined;

  if (unclaimed && runsHere) return `Hermes would not kill its worker, ${second}. End process ${pid} first.`;
  const heartbeat = lastEvent(card.runs.at(-1) ?? card, 'heartbeat');
  const alive = heartbeat !== undefined && +now - +heartbeat.at < aliveMs;
  if (!alive || (host === hostname() && !outside)) return undefined;
  return `Its worker is alive on ${host}, where Hermes cannot kill it from here, ${second}. Stop it there first.`;
}
