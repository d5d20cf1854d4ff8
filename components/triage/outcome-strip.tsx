import clsx from 'clsx';
import type { Outcome } from '@/server/model/attempt';
import { attemptLook } from '../states/looks';
import { toneText } from '../ui/tone';

/** The latest attempts, oldest first. One without a result is a short bar. */
export function OutcomeStrip({ outcomes }: { outcomes: (Outcome | null)[] }) {
  const label = `Latest attempts: ${outcomes.map((outcome) => attemptLook(outcome).label.toLowerCase()).join(', ')}`;
  return (
    <span role="img" aria-label={label} title={label} className="mr-2 inline-flex h-2.5 items-end gap-0.5">
      {outcomes.map((outcome, index) => (
        <span
          key={index}
          className={clsx(
            'w-1 rounded-[1px] bg-current',
            outcome === null || outcome === 'completed' ? 'h-full' : 'h-1.5',
            toneText[attemptLook(outcome).tone],
          )}
        />
      ))}
    </span>
  );
}
