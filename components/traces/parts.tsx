'use client';

import { type ReactNode, useState } from 'react';
import type { Step } from '@/server/model/step';
import { paths } from '../data/paths';
import { StateIcon } from '../states/state';
import { plainText } from '../ui/escapes';
import { Verbatim } from '../ui/value';
import { stepLook } from './step-looks';
import { stepsAbove, useTrace } from './trace';

export function Part({ title, aside, children }: { title: string; aside?: ReactNode; children: ReactNode }) {
  return (
    <section aria-label={title} className="min-w-0 space-y-2">
      <div className="flex items-baseline justify-between gap-3">
        <h3 className="font-semibold">{title}</h3>
        {aside && <span className="text-xs text-faint">{aside}</span>}
      </div>
      {children}
    </section>
  );
}

/** A value under a small line that says what it is. */
export const Labelled = ({ label, children }: { label: ReactNode; children: ReactNode }) => (
  <div className="space-y-1">
    <div className="text-xs wrap-anywhere text-faint">{label}</div>
    {children}
  </div>
);

export const Quiet = ({ children }: { children: ReactNode }) => <p className="text-faint">{children}</p>;

export const Quoted = ({ text }: { text: string }) => (
  <div className="rounded-md border bg-sunken px-3 py-2.5">
    <Verbatim text={text} />
  </div>
);

const firstItems = 30;

/** Renders only the first items of a long list, with a button for more. */
export function Some<Item>({
  of,
  children,
}: {
  of: Item[];
  children: (item: Item, index: number) => ReactNode;
}) {
  const [count, setCount] = useState(firstItems);
  return (
    <>
      {of.slice(0, count).map(children)}
      {of.length > count && (
        <button type="button" className="text-xs text-muted link" onClick={() => setCount(4 * count)}>
          Show more ({(of.length - count).toLocaleString('en')})
        </button>
      )}
    </>
  );
}

/** A link within this trace. A turn is named with its attempt, since every attempt has a turn 1. */
export function StepLink({ step, children }: { step: Step; children?: ReactNode }) {
  const trace = useTrace();
  const attempt = step.type === 'turn' && stepsAbove(trace, step).find(({ type }) => type === 'attempt');
  return (
    <a
      href={paths.trace(trace.subject.id, step.id)}
      className="link"
      onClick={(event) => {
        if (event.metaKey || event.ctrlKey || event.shiftKey) return;
        event.preventDefault();
        trace.show(step.id);
      }}
    >
      {children ?? `${plainText(step.title)}${attempt ? ` of ${attempt.title.toLowerCase()}` : ''}`}
    </a>
  );
}

/** Steps as links, each with the start of what it says. */
export function StepList({ steps }: { steps: Step[] }) {
  return (
    <div className="space-y-1.5">
      <Some of={steps}>
        {(step) => (
          <div key={step.id} className="flex gap-1.5">
            <StateIcon look={stepLook(step)} className="mt-0.75" />
            <p className="line-clamp-3 min-w-0 wrap-anywhere">
              <StepLink step={step} />{' '}
              {step.note && <span className="text-muted">{plainText(step.note)}</span>}
            </p>
          </div>
        )}
      </Some>
    </div>
  );
}
