import { isActive } from '../../model/daemon';
import { errorSignature } from '../../model/error-signature';
import { groupBy } from '../../platform/group';
import { outageMs, type Settings } from '../../platform/settings';
import type { AttemptRow, OpenWork, RollbackRow, SignalRow, TaskRow, WaitRow } from './open-work';

export interface OpenTask extends TaskRow {
  /** Its open attempt. */
  attempt?: AttemptRow;
  /** Its last few ended attempts, if it may be looping. */
  ended: AttemptRow[];
  rollbacks: RollbackRow[];
  wait?: WaitRow;
  /** The signal whose acknowledgement it waits for. */
  awaited?: SignalRow;
  /** The unfinished tasks that it waits for: its dependencies, and the recipient of `awaited`. */
  ahead: OpenTask[];
  behind: OpenTask[];
  cancelledDependency?: { id: string; title: string };
  /**
   * The number of the last traversal that reached this task, which spares `countBehind` a visited set on every call.
   */
  lastWalk: number;
}

export type FindingSettings = Pick<Settings, 'thresholds' | 'sweepIntervalMs' | 'environment'>;
export type Snapshot = ReturnType<typeof toSnapshot>;

/** Open work at one instant, joined up and indexed for the rules. */
export function toSnapshot(work: OpenWork, settings: FindingSettings, now: Date) {
  const tasks = work.tasks.map((row): OpenTask =>
    Object.assign(row, { ended: [], rollbacks: [], ahead: [], behind: [], lastWalk: 0 }),
  );
  const taskById = new Map(tasks.map((task) => [task.id, task]));
  const signalById = new Map(work.signals.map((signal) => [signal.id, signal]));

  function link(task: OpenTask, aheadId: string | null | undefined): void {
    const ahead = taskById.get(aheadId ?? '');
    if (!ahead || ahead === task) return;
    task.ahead.push(ahead);
    // A running task has what it needs, even if a dependency was reopened under it.
    if (task.state !== 'running') ahead.behind.push(task);
  }

  for (const { taskId, dependsOnId, cancelledTitle } of work.dependencies) {
    const task = taskById.get(taskId);
    if (task && cancelledTitle === null) link(task, dependsOnId);
    else if (task) task.cancelledDependency ??= { id: dependsOnId, title: cancelledTitle ?? '' };
  }
  for (const wait of work.waits) {
    const task = taskById.get(wait.taskId);
    if (!task) continue;
    task.wait = wait;
    task.awaited = signalById.get(wait.signalId ?? '');
    link(task, task.awaited?.toTaskId);
  }
  for (const attempt of work.attempts) {
    const task = taskById.get(attempt.taskId);
    if (task && attempt.outcome === null) task.attempt = attempt;
    else task?.ended.push(attempt);
  }
  for (const rollback of work.rollbacks) taskById.get(rollback.taskId)?.rollbacks.push(rollback);

  const running = tasks.filter((task) => task.attempt);
  const serving = work.daemons.flatMap((daemon) => daemon.queues.map((queue) => ({ queue, daemon })));
  const signatures = new Map<string, string>();

  return {
    ...work,
    now,
    thresholds: settings.thresholds,
    sweepOverdueMs: outageMs(settings),
    dispatcher: work.source?.facts.dispatcher,
    tasks,
    taskById,
    running,
    heldBy: groupBy(running, (task) => task.attempt?.daemonName),
    waitersOf: groupBy(tasks, (task) => (task.state === 'waiting' ? task.awaited : undefined)),
    activeDaemons: work.daemons.filter(isActive),
    daemonByName: new Map(work.daemons.map((daemon) => [daemon.name, daemon])),
    daemonsOfQueue: new Map(
      [...groupBy(serving, ({ queue }) => queue)].map(([queue, all]) => [queue, all.map((s) => s.daemon)]),
    ),
    pauseOf: new Map(work.pauses.map((pause) => [pause.queue, pause])),
    /** Never negative, even when a source is judged as of a time before its last event. */
    ageMs: (time: Date) => Math.max(0, now.getTime() - time.getTime()),
    /** `errorSignature`, cached, since ten thousand blocked tasks mostly share one error. */
    signature: (error: string | null): string => {
      const text = error ?? '';
      if (!signatures.has(text)) signatures.set(text, errorSignature(text));
      return signatures.get(text) ?? '';
    },
  };
}
