import { quoted } from '../../../model/words';
import { groupBy } from '../../../platform/group';
import { factsOf } from '../kanban-task';
import { type Full, placesOf } from './places';
import { oldest, type Task, titled, type JudgementBuilder } from './judgement-builder';

/** A task is starved once work that is newer by this many times the backlog's threshold goes ahead of it. */
const starvedAfter = 4;

export function guardEndMs(task: Task): number {
  const until = factsOf(task).guard?.until;
  return until === null ? Infinity : until ? Date.parse(until) : 0;
}

/** The tasks that need only a place and a tick. */
export function judgeStartable(builder: JudgementBuilder, tasks: Task[]): void {
  const { work, board, ageMs, graceMs } = builder;
  const { config, load, dispatcher, longestRunsMs = [] } = board;
  const { backlogMs } = work.thresholds;
  const places = placesOf(builder);
  const seenMs = ageMs(Date.parse(dispatcher?.seenAt ?? '') || 0);
  const usualMs = Math.max(0, ...longestRunsMs.map(([, ms]) => ms));
  // Under a cap for each profile, newer work of another profile rightly goes first.
  const rivals = config?.max_in_progress_per_profile ? undefined : config?.max_spawn ? load : places;
  const isWorkedOff =
    ageMs(places.freedAt) <= Math.max(backlogMs, usualMs) ||
    places.here.some((task) => ageMs(factsOf(task).worker?.news?.at ?? 0) <= backlogMs);

  // Under a cap that is kept, a wait is as intended, and a worker that hangs has a finding of its own.
  const isBacklog = ({ cap, used }: Full) => (cap === undefined ? !config && !isWorkedOff : used > cap);

  const [capped, starved, passedOver] = [new Map<Task, Full>(), [] as Task[], [] as Task[]];
  for (const task of tasks) {
    const full = places.whyFull(task);
    const dueMs = Math.max(+task.stateSince, guardEndMs(task));
    const freeMs = ageMs(Math.max(dueMs, places.freedAt));
    if (!full && freeMs > graceMs && seenMs > graceMs) builder.unstarted(task);
    else if (builder.mayLoop(task) && ageMs(dueMs) <= backlogMs) continue;
    else if (full && ageMs(dueMs) > backlogMs && isBacklog(full)) capped.set(task, full);
    else if (!full && freeMs > Math.max(backlogMs, graceMs)) passedOver.push(task);
    else if (rivals && rivals.lastStartedCreatedAt > dueMs + starvedAfter * backlogMs) starved.push(task);
    else if (full) builder.fine(task, `Ready, and waiting for a place: ${full.sentence}.`);
    else builder.fine(task, "Ready. It starts at the dispatcher's next tick.");
  }

  function backlog(
    some: Task[],
    subject: string,
    why: string,
    evidence: (string | false)[],
    text: string,
    command?: string,
  ) {
    if (some.length === 0) return;
    const since = oldest(some);
    const summary = `${titled(some)} ${some.length === 1 ? 'has' : 'have'} waited ${builder.age(since)}${why}`;
    const advice = { text, command: command ?? null };
    builder.stuck(some, { cause: 'backlog', subject, summary, evidence, since, fixes: [], advice });
  }
  const raise = (setting: string, to: number) =>
    builder.hermes('config', 'set', `kanban.${setting}`, String(to));
  const orRaise = 'If the host can bear more, raise the cap and restart the gateway.';

  for (const [setting, entries] of groupBy([...capped], ([, { setting }]) => setting)) {
    const [[, { cap, used, sentence }]] = entries;
    const holders = places.here
      .toSorted((a, b) => +a.stateSince - +b.stateSince)
      .slice(0, 3)
      .map(
        ({ queue, title, stateSince }) =>
          `${queue} has held ${quoted(title)} for ${builder.age(stateSince)}.`,
      );
    backlog(
      entries.map(([task]) => task),
      setting,
      ` for a place: ${sentence}`,
      [
        cap !== undefined &&
          `That is ${used - cap} over the cap, so nothing starts until ${used - cap + 1} have ended.`,
        ...holders,
      ],
      `Wait, or hold running tasks that can wait. ${orRaise}`,
      raise(setting, used + 1),
    );
  }
  const [setting, cap] = config?.max_spawn
    ? ['max_spawn', config.max_spawn]
    : ['max_in_progress', config?.max_in_progress];
  backlog(
    starved,
    'starved',
    `, since each place under kanban.${setting} goes to newer work`,
    ['The dispatcher takes the boards in order, and on each the highest priority first.'],
    `Hold the work that goes ahead of it. ${orRaise}`,
    cap ? raise(setting, cap + 1) : undefined,
  );
  backlog(
    passedOver,
    'room',
    ', although the dispatcher runs and has room',
    ['It starts nothing while the host is short of memory, and reads its caps only when it starts.'],
    "Read the gateway's log, and restart it if its config has changed.",
  );
}
