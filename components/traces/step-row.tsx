import clsx from 'clsx';
import { ArrowRight, ChevronRight, MessageSquare } from 'lucide-react';
import type { Step } from '@/server/model/step';
import { shortCost } from '../spend/cost';
import { StateIcon } from '../states/state';
import { Badge } from '../ui/badge';
import { plainText } from '../ui/escapes';
import { elapsed, lengthMs, shortCount, tokensInWords, totalOf } from './figures';
import { barColour, faultOf, stepLook } from './step-looks';
import { useTrace } from './trace';
import type { Row } from './use-outline';

export const rowHeight = 28;
const indentPx = 14;
const deepestIndent = 12;

export const columns = {
  tokens: 'w-14 shrink-0 text-right tabular-nums @max-sm:hidden',
  cost: 'w-17 shrink-0 text-right whitespace-nowrap tabular-nums @max-xl:hidden',
  time: 'w-17 shrink-0 text-right whitespace-nowrap tabular-nums',
  bar: 'relative mr-2 ml-4 w-[21%] shrink-0 @max-lg:hidden @4xl:w-[28%]',
};

export const rowIdOf = (step: Step) => `step-${step.id}`;

/** The end of a long qualified name is what tells it from its neighbours. */
const shortName = (name: string) =>
  name.length > 40 && /^\w+(\.\w+){3,}$/.test(name) ? `…${name.split('.').slice(-2).join('.')}` : name;

interface Props extends Row {
  chosen: boolean;
  commented: boolean;
  /** Some step of the trace has a known cost, so there is a column for it. */
  priced: boolean;
  /** Maps a time to a position on the axis. Undefined if the whole trace took no time. */
  place: ((ms: number) => number) | undefined;
  onToggle: () => void;
}

export function StepRow({ step, open, chosen, commented, priced, place, onToggle }: Props) {
  const { show, nowMs, byId } = useTrace();
  const ms = lengthMs(step, nowMs);
  const fault = faultOf(step);
  const struck = step.discarded && step.type !== 'feedback';
  const receiver = step.type === 'feedback' ? byId.get(step.receiverIds[0] ?? null) : undefined;
  const Title = struck ? 's' : 'span';
  const tokens = totalOf(step.tokens) > 0 && step.tokens;
  const time = step.type !== 'task' && (step.endMs === null ? 'running' : ms > 0 && elapsed(ms));

  return (
    <div
      id={rowIdOf(step)}
      role="treeitem"
      aria-level={step.depth + 1}
      aria-expanded={open}
      aria-selected={chosen}
      onClick={() => show(step.id)}
      style={{ height: rowHeight }}
      className={clsx(
        'flex cursor-pointer items-center pr-2 pl-1 md:pl-2',
        chosen
          ? 'bg-accent-soft shadow-[inset_2px_0_var(--color-accent)] -outline-offset-1 outline-accent group-focus-visible/tree:outline'
          : 'hover:bg-sunken dark:hover:bg-raised',
      )}
    >
      <span
        className="h-full shrink-0 bg-[linear-gradient(to_right,var(--color-line)_1px,transparent_1px)] bg-position-[8px_0]"
        style={{ width: Math.min(step.depth, deepestIndent) * indentPx, backgroundSize: `${indentPx}px` }}
      />
      <span
        data-fold
        onClick={open === undefined ? undefined : onToggle}
        className="flex h-full w-4 shrink-0 items-center justify-center text-faint hover:text-ink"
      >
        {open !== undefined && <ChevronRight className={clsx('size-3', open && 'rotate-90')} />}
      </span>
      <span className="flex min-w-0 flex-1 items-center gap-1.5 overflow-hidden">
        <StateIcon look={stepLook(step)} />
        <Title
          className={clsx(
            'shrink-0 truncate',
            step.note ? 'max-w-[60%]' : 'max-w-[calc(100%-1.5rem)]',
            struck ? 'text-faint' : step.type === 'event' && 'text-muted',
            (step.type === 'attempt' || step.type === 'task') && 'font-medium',
          )}
        >
          {shortName(plainText(step.title))}
        </Title>
        {fault && <Badge tone="warn">{fault}</Badge>}
        {commented && <MessageSquare role="img" aria-label="Has a comment" className="size-3 text-accent" />}
        {step.note && (
          <span className={clsx('truncate text-faint', struck && step.type !== 'turn' && 'line-through')}>
            {plainText(step.note)}
          </span>
        )}
      </span>
      {receiver ? (
        <span className="flex shrink-0 items-center justify-end gap-1 pl-2 text-xs text-accent">
          <ArrowRight role="img" aria-label="given to" className="size-3" />
          {receiver.title}
          {step.type === 'feedback' && step.receiverIds.length > 1 && ` +${step.receiverIds.length - 1}`}
        </span>
      ) : (
        <>
          {tokens && (
            <span className={clsx(columns.tokens, 'text-xs text-muted')} title={tokensInWords(tokens)}>
              {shortCount(totalOf(tokens))}
            </span>
          )}
          {priced && (tokens || step.cost) && (
            <span className={clsx(columns.cost, 'text-xs text-muted')}>
              {step.cost && shortCost(step.cost)}
            </span>
          )}
          {(tokens || time || (priced && step.cost)) && (
            <span className={clsx(columns.time, 'text-xs text-muted')}>{time}</span>
          )}
        </>
      )}
      {place && (
        <span className={clsx(columns.bar, 'flex h-full items-center')}>
          <span
            className={clsx('absolute h-2 min-w-0.5 rounded-xs', barColour(step))}
            style={{
              left: `${100 * place(step.startMs)}%`,
              width: `${100 * (place(step.startMs + ms) - place(step.startMs))}%`,
            }}
          />
        </span>
      )}
    </div>
  );
}
