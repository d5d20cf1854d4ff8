import { duration, plural } from '../../../model/text';
import { quoted } from '../../../model/words';
import { addressOf } from '../eligibility';
import { requeue, roundUpMs } from '../proposals';
import { byTask, earliest } from '../rule';
import type { OpenTask, Snapshot } from '../snapshot';
import { age, agree, named } from '../words';
import { lastProgress } from './no-progress';

/** How many times longer than nine in ten of the finished attempts. */
const factor = 5;
const fewestFinished = 3;

const usualOf = ({ queue }: OpenTask, { usual }: Snapshot) => usual.find((row) => row.queue === queue);

/** How far along a note such as "40%", "12/30" or "12 of 30" says that the work is. */
function shareDone(note: string): number | undefined {
  const [, part, whole = '100'] =
    /(?<![\d/.])(\d+(?:\.\d+)?) ?(?:%|(?:\/|of) ?(\d+)(?![\d/]))/.exec(
      note.replace(/(?<=\d),(?=\d{3})/g, ''),
    ) ?? [];
  return part && Number(part) <= Number(whole) ? Number(part) / Number(whole) : undefined;
}

/** Whether its recent notes count up toward an end. Then it is a large task, and not a lost one. */
function nearsItsEnd({ id }: OpenTask, { progress }: Snapshot): boolean {
  const shares = progress.flatMap(({ taskId, note }) => (taskId === id ? (shareDone(note) ?? []) : []));
  return (shares.at(-1) ?? 0) > (shares[0] ?? 0);
}

function runsTooLong(task: OpenTask, snapshot: Snapshot): boolean {
  // Whoever gave it a timeout has said how long it may take.
  if (!task.attempt || task.timeoutMs !== null) return false;
  const usual = usualOf(task, snapshot);
  if (!usual || usual.count < fewestFinished) return false;
  const ranMs = snapshot.ageMs(task.attempt.startedAt);
  return (
    ranMs > Math.max(snapshot.thresholds.longRunningMs, factor * usual.slowMs) && !nearsItsEnd(task, snapshot)
  );
}

export const longRunning = byTask(
  (task, snapshot) => (runsTooLong(task, snapshot) ? addressOf(task) : undefined),
  (tasks, snapshot) => {
    const [first] = tasks;
    const since = earliest(tasks, ({ stateSince }) => stateSince);
    const { medianMs = 0, slowMs = 0, count = 0 } = usualOf(first, snapshot) ?? {};
    const timeoutMs = roundUpMs(1.5 * snapshot.ageMs(since));
    return {
      summary: `${named(tasks)} ${agree(tasks, 'has', 'have')} run for ${agree(tasks, '', 'up to ')}${age(snapshot, since)}, where tasks of queue ${quoted(first.queue)} usually take ${duration(medianMs)}`,
      evidence: [
        `Of its last ${plural(count, 'finished attempt')}, nine in ten took ${duration(slowMs)} or less.`,
        lastProgress(first, snapshot),
      ],
      since,
      remedies: [
        requeue(first),
        { label: `Allow ${duration(timeoutMs)} in all`, on: 'task', action: { type: 'adjust', timeoutMs } },
      ],
      advice: { text: 'Read the end of its log first: revoking it loses the work so far.', command: null },
    };
  },
);
