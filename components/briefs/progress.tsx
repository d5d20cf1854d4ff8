import clsx from 'clsx';
import type { BriefSummary } from '@/server/model/brief';
import type { TaskState } from '@/server/model/task';
import { looks } from '../states/looks';

type Counts = BriefSummary['taskCounts'];

/** In the order in which the bar shows them, from finished to not begun. */
const fills: Record<TaskState, string> = {
  done: 'bg-ok',
  running: 'bg-accent/55',
  blocked: 'bg-danger',
  ready: 'bg-faint/45',
  waiting: 'bg-edge/70',
  cancelled: 'bg-line',
};

export const totalOf = (counts: Counts) => Object.values(counts).reduce((sum, count) => sum + count, 0);

/** The states that have any task, each as "3 blocked". */
export const sharesOf = (counts: Counts) =>
  (Object.keys(fills) as TaskState[])
    .filter((state) => counts[state] > 0)
    .map((state) => ({
      state,
      count: counts[state],
      text: `${counts[state].toLocaleString('en')} ${looks.task[state].label.toLowerCase()}`,
    }));

export function ProgressBar({ counts, className }: { counts: Counts; className?: string }) {
  const shares = sharesOf(counts);
  const label = shares.map(({ text }) => text).join(', ') || 'No tasks';
  return (
    <div role="img" aria-label={label} title={label} className={clsx('flex h-1.5 gap-0.5', className)}>
      {shares.map(({ state, count }) => (
        <span
          key={state}
          style={{ flexGrow: count }}
          className={clsx('min-w-1 basis-0 rounded-full', fills[state])}
        />
      ))}
    </div>
  );
}

/** The state that says most about a brief as a whole. */
export const leadingState = (counts: Counts) =>
  (['blocked', 'running', 'ready', 'waiting', 'done', 'cancelled'] as const).find(
    (state) => counts[state] > 0,
  );
