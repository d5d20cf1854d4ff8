import clsx from 'clsx';
import type { Asked } from '@/server/model/question';
import { plural } from '@/server/model/text';
import { Exact } from '../ui/exact';

const [shortLines, shortLength] = [8, 400];

/** A question as it was asked. With `scrolls` a long one keeps to a box, and says that there is more than is in view. */
export function AskedText({ asked: { text, command }, scrolls }: { asked: Asked; scrolls?: boolean }) {
  const whole = text + (command ?? '');
  const lines = whole.split('\n').length;
  const boxed = scrolls && (lines > shortLines || whole.length > shortLength);
  return (
    <div role="group" aria-label="Question" className="space-y-1">
      <div
        tabIndex={boxed ? 0 : undefined}
        className={clsx('space-y-2 border-l-2 border-edge pl-3', boxed && 'max-h-56 overflow-y-auto')}
      >
        <Exact text={text} />
        {command !== null && <Exact code text={command} className="rounded-md border bg-sunken px-3 py-2" />}
      </div>
      {boxed && (
        <p className="text-xs text-faint">
          {plural(whole.length, 'character')} in {plural(lines, 'line')}. Read to the end.
        </p>
      )}
    </div>
  );
}
