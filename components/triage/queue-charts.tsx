'use client';

import { type PointerEvent, type ReactNode, useState } from 'react';
import { historyStepMs, type Queue } from '@/server/model/queue';
import { duration, plural } from '@/server/model/text';
import { scaleFor, Sparkbars, Sparkline } from '../ui/sparkline';

type History = Queue['history'];

interface Props {
  history: History;
  className?: string;
}

const clockTime = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
const timeOf = (step: History[number] | undefined) => step && clockTime.format(new Date(step.at));

export const totalOf = (history: History, outcome: 'done' | 'failed') =>
  history.reduce((total, step) => total + step[outcome], 0);

const outcomesOf = (history: History) =>
  `${totalOf(history, 'done').toLocaleString('en')} done, ${totalOf(history, 'failed').toLocaleString('en')} failed`;

export function Depth({ history, className }: Props) {
  const values = history.map((step) => step.depth);
  const label = `From ${values[0] ?? 0} to ${values.at(-1) ?? 0} tasks, at most ${Math.max(0, ...values)}`;
  return <Sparkline values={values} label={label} className={className} />;
}

export const Throughput = ({ history, className }: Props) => (
  <Sparkbars
    className={className}
    label={outcomesOf(history)}
    series={[
      { tone: 'ok', values: history.map((step) => step.done) },
      { tone: 'warn', values: history.map((step) => step.failed) },
    ]}
  />
);

/** Both charts at a size to read figures from. Pointing at a time in either shows it in both. */
export function QueueCharts({ history }: Props) {
  const [index, setIndex] = useState<number>();
  const step = index === undefined ? undefined : history[index];
  const plot = { history, index, setIndex };
  return (
    <div className="grid gap-x-10 gap-y-4 lg:grid-cols-2">
      <Plot
        {...plot}
        title="Depth"
        values={history.map(({ depth }) => depth)}
        reading={`${plural((step ?? history.at(-1))?.depth ?? 0, 'unfinished task')} ${step ? `at ${timeOf(step)}` : 'now'}`}
      >
        <Depth history={history} className="size-full" />
      </Plot>
      <Plot
        {...plot}
        title={`Attempts per ${duration(historyStepMs)}`}
        values={history.map(({ done, failed }) => done + failed)}
        reading={step ? `${outcomesOf([step])} by ${timeOf(step)}` : `${outcomesOf(history)} in the hour`}
      >
        <Throughput history={history} className="size-full" />
      </Plot>
    </div>
  );
}

interface PlotProps {
  title: string;
  reading: string;
  values: number[];
  history: History;
  index: number | undefined;
  setIndex: (index: number | undefined) => void;
  children: ReactNode;
}

function Plot({ title, reading, values, history, index, setIndex, children }: PlotProps) {
  function point({ clientX, currentTarget }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    setIndex(Math.floor(((clientX - left) / width) * history.length));
  }
  return (
    <figure className="text-xs text-faint tabular-nums">
      <figcaption className="mb-3 flex justify-between gap-3">
        <span className="font-medium">{title}</span>
        <span className="text-ink">{reading}</span>
      </figcaption>
      <div className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-2 gap-y-1">
        <div className="-my-2 flex flex-col justify-between text-right">
          <span>{scaleFor(values).toLocaleString('en')}</span>
          <span>0</span>
        </div>
        <div
          className="relative h-24 border-t border-dashed"
          onPointerDown={point}
          onPointerMove={point}
          onPointerLeave={({ pointerType }) => pointerType === 'mouse' && setIndex(undefined)}
        >
          {index !== undefined && (
            <span
              className="absolute inset-y-0 bg-ink/8"
              style={{ left: `${(100 * index) / history.length}%`, width: `${100 / history.length}%` }}
            />
          )}
          {children}
        </div>
        <div className="col-start-2 flex justify-between">
          <span>{timeOf(history[0])}</span>
          <span>{timeOf(history[Math.floor(history.length / 2)])}</span>
          <span>Now</span>
        </div>
      </div>
    </figure>
  );
}
