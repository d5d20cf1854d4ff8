'use client';

import clsx from 'clsx';
import { diffArrays } from 'diff';
import { parseAsInteger, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { formatCost } from '@/server/model/spend';
import type { Step, StepOf } from '@/server/model/step';
import { plural } from '@/server/model/text';
import { attemptLook } from '../states/looks';
import { StateIcon } from '../states/state';
import { Badge } from '../ui/badge';
import { plainText } from '../ui/escapes';
import { Select } from '../ui/field';
import { Loaded } from '../ui/loaded';
import { elapsed, lengthMs, tokensInWords, totalOf, totals } from './figures';
import { type Attempt, AttemptOutcome, DaemonLink, type Input, inputs, useAttempt } from './given';
import { Quiet, Some, StepLink } from './parts';
import { stepLook } from './step-looks';
import { stepsBelow, useTrace } from './trace';

type AttemptStep = StepOf<'attempt'>;
const halves = 'grid grid-cols-2 gap-x-6 *:min-w-0';
const params = { left: parseAsInteger, right: parseAsInteger };

/** Two attempts side by side, by default the last two. */
export function Comparison({ attempts }: { attempts: AttemptStep[] }) {
  const [chosen, choose] = useQueryStates(params);
  const pick = (number: number | null, fallback: number) =>
    attempts.find((attempt) => attempt.number === number) ?? attempts.at(fallback)!;
  const steps = { left: pick(chosen.left, -2), right: pick(chosen.right, -1) };
  const [leftQuery, rightQuery] = [useAttempt(steps.left), useAttempt(steps.right)];
  const options = attempts.map(({ number, title, outcome }) => ({
    value: String(number),
    label: `${title}: ${attemptLook(outcome).label.toLowerCase()}`,
  }));

  return (
    <div className="space-y-6 px-gutter pt-4 pb-8">
      <div className={halves}>
        {(['left', 'right'] as const).map((side) => (
          <div key={side} className="space-y-2">
            <Select
              aria-label={`The attempt on the ${side}`}
              className="max-w-full font-medium"
              value={String(steps[side].number)}
              options={options}
              onChange={(number) => void choose({ [side]: Number(number) })}
            />
            <Cost step={steps[side]} attempt={(side === 'left' ? leftQuery : rightQuery).data} />
          </div>
        ))}
      </div>
      <Loaded query={leftQuery}>
        {(left) => (
          <Loaded query={rightQuery}>
            {(right) => (
              <>
                <Aspect title="Result" same={endingOf(left) === endingOf(right)}>
                  <Sides attempts={[left, right]} Show={AttemptOutcome} />
                </Aspect>
                <Calls {...steps} />
                {!left.origin && <Inputs left={left} right={right} />}
              </>
            )}
          </Loaded>
        )}
      </Loaded>
    </div>
  );
}

const endingOf = ({ outcome, result, error }: Attempt) => JSON.stringify([outcome, result, error]);

function Cost({ step, attempt }: { step: AttemptStep; attempt: Attempt | undefined }) {
  const trace = useTrace();
  const { turns, rollbacks, tokens } = totals(stepsBelow(trace, step));
  const figures = [
    elapsed(lengthMs(step, trace.nowMs)),
    turns > 0 && plural(turns, 'turn') + (rollbacks > 0 ? `, ${rollbacks} rolled back` : ''),
    totalOf(tokens) > 0 && `tokens: ${tokensInWords(tokens)}`,
    step.cost && `cost ${formatCost(step.cost)}`,
  ];
  return (
    <p className="text-muted">
      {attempt && <DaemonLink attempt={attempt} />} · {figures.filter(Boolean).join(' · ')}
    </p>
  );
}

function Aspect({ title, same, children }: { title: string; same: boolean; children: ReactNode }) {
  return (
    <section aria-label={title} className="space-y-2 border-t pt-4">
      <h2 className="flex items-center gap-2 font-semibold">
        {title} <Badge tone={same ? 'neutral' : 'accent'}>{same ? 'Same' : 'Differs'}</Badge>
      </h2>
      {children}
    </section>
  );
}

/** Side by side, or on a phone one under the other, where half the width would break words apart. */
function Sides({
  attempts,
  has = () => true,
  Show,
}: {
  attempts: Attempt[];
  has?: Input['has'];
  Show: Input['Show'];
}) {
  const both = attempts.length > 1;
  return (
    <div className={clsx('grid gap-x-6 gap-y-3 *:min-w-0', both && 'sm:grid-cols-2')}>
      {attempts.map((attempt, side) => (
        <div key={side} className="space-y-2">
          {both && <h3 className="font-medium text-muted sm:hidden">Attempt {attempt.number}</h3>}
          {has(attempt) ? <Show attempt={attempt} /> : <Quiet>None</Quiet>}
        </div>
      ))}
    </div>
  );
}

/** What differs comes first, and what is the same is shown once. */
function Inputs({ left, right }: Record<'left' | 'right', Attempt>) {
  return inputs
    .filter(({ has }) => has(left) || has(right))
    .map((input) => ({ ...input, same: input.identity(left) === input.identity(right) }))
    .sort((a, b) => Number(a.same) - Number(b.same))
    .map(({ title, same, has, Show }) => (
      <Aspect key={title} title={`${title} given`} same={same}>
        <Sides attempts={same ? [left] : [left, right]} has={has} Show={Show} />
      </Aspect>
    ));
}

/** Aligning the calls is quadratic in their differences. Past this many, the two lists are simply set side by side. */
const maxEditLength = 1000;

function Calls({ left, right }: Record<'left' | 'right', AttemptStep>) {
  const trace = useTrace();
  const callsOf = (attempt: Step) =>
    stepsBelow(trace, attempt).filter(
      (step) => step.type === 'call' || (step.type === 'span' && step.kind === 'tool'),
    );
  const [before, after] = [callsOf(left), callsOf(right)];
  if (before.length + after.length === 0) return null;

  const textsOf = (calls: Step[]) =>
    calls.map(({ title, note, discarded }) => JSON.stringify([title, note, discarded]));
  const changes = diffArrays(textsOf(before), textsOf(after), { maxEditLength }) ?? [];
  const pairs: { sides: (Step | undefined)[]; same: boolean }[] = [];
  let [onLeft, onRight] = [[] as Step[], [] as Step[]];
  function pair(same: boolean, lefts: Step[], rights: Step[]) {
    for (let index = 0; index < Math.max(lefts.length, rights.length); index++)
      pairs.push({ sides: [lefts[index], rights[index]], same });
  }
  for (const { added, removed, count } of changes) {
    if (removed) onLeft = before.splice(0, count);
    else if (added) onRight = after.splice(0, count);
    else {
      pair(false, onLeft.splice(0), onRight.splice(0));
      pair(true, before.splice(0, count), after.splice(0, count));
    }
  }
  pair(false, [...onLeft, ...before], [...onRight, ...after]);

  return (
    <Aspect title="Tool calls" same={pairs.every(({ same }) => same)}>
      <div className="space-y-px">
        <Some of={pairs}>
          {({ sides, same }, index) => (
            <div key={index} className={halves}>
              {sides.map((step, side) =>
                step ? <Call key={side} step={step} same={same} /> : <div key={side} />,
              )}
            </div>
          )}
        </Some>
      </div>
    </Aspect>
  );
}

function Call({ step, same }: { step: Step; same: boolean }) {
  return (
    <div
      className={clsx(
        'flex h-7 items-center gap-1.5 rounded-sm border-l-2 px-2',
        same ? 'border-transparent' : 'border-accent bg-accent-soft',
      )}
    >
      <StateIcon look={stepLook(step)} />
      <span className={clsx('truncate', step.discarded && 'line-through')}>
        <StepLink step={step} /> <span className="text-muted">{plainText(step.note ?? '')}</span>
      </span>
      {!same && <span className="sr-only">Only in this attempt</span>}
    </div>
  );
}
