import { useMemo, useState } from 'react';
import type { Step } from '@/server/model/step';
import { stepLook } from './step-looks';
import { ofType, stepsAbove, type Trace } from './trace';

export const stepFilters = {
  feedback: { label: 'Feedback', test: (step: Step) => step.type === 'feedback' },
  faults: { label: 'Errors and rollbacks', test: (step: Step) => stepLook(step).tone === 'warn' },
  tools: {
    label: 'Tool calls',
    test: (step: Step) => step.type === 'call' || (step.type === 'span' && step.kind === 'tool'),
  },
  models: { label: 'Model calls', test: (step: Step) => step.type === 'span' && step.kind === 'model' },
};
export type StepFilter = keyof typeof stepFilters;

export interface Row {
  step: Step;
  /** Undefined where there is nothing to fold. */
  open: boolean | undefined;
}

/** With more attempts or tasks than this, each of them starts folded. */
const openAttempts = 3;
const openTasks = 8;
/** Past this, spans that hold no agent's work, such as those of a web framework, start folded. */
const openSpans = 40;

function foldedAtFirst(trace: Trace, chosen: Step | undefined): Set<string> {
  const { steps } = trace;
  const wayToChosen = new Set(chosen && [...stepsAbove(trace, chosen), chosen]);
  const relevant = new Set<string | null>();
  const spans = ofType(steps, 'span');
  for (const { id, parentId, kind, failed } of spans.toReversed())
    if (kind !== 'other' || failed || relevant.has(id)) relevant.add(id).add(parentId);

  const beyond = (most: number, some: Step[]) => (some.length > most ? some : []);
  const folded = [
    ...beyond(openTasks, ofType(steps, 'task')),
    ...beyond(trace.subject.kind === 'brief' ? 1 : openAttempts, ofType(steps, 'attempt')),
    ...beyond(openSpans, relevant.size > 0 ? spans : []).filter(({ id }) => !relevant.has(id)),
  ];
  return new Set(folded.filter((step) => !wayToChosen.has(step)).map(({ id }) => id));
}

/** The rows that are on show: all but what is folded or, under a filter, what matches and what lies above it. */
export function useOutline(trace: Trace, chosen: Step | undefined, only: StepFilter | null, q: string) {
  const { steps, byId } = trace;
  const [opened, setOpened] = useState<ReadonlyMap<string, boolean>>(new Map());
  // Decided once, so that a trace that grows does not fold up under its reader.
  const [folded] = useState(() => foldedAtFirst(trace, chosen));

  const rows = useMemo(() => {
    const wayToChosen = new Set(chosen && stepsAbove({ byId }, chosen));
    const needle = q.trim().toLowerCase();
    if (only || needle) {
      const kept = new Set<string | null>();
      for (const step of steps.toReversed()) {
        const matches =
          (!only || stepFilters[only].test(step)) &&
          `${step.title} ${step.note ?? ''}`.toLowerCase().includes(needle);
        if (matches || kept.has(step.id)) kept.add(step.id).add(step.parentId);
      }
      return steps.filter(({ id }) => kept.has(id)).map((step): Row => ({ step, open: undefined }));
    }

    const shown: Row[] = [];
    let hiddenBelow = Infinity;
    for (const [index, step] of steps.entries()) {
      if (step.depth > hiddenBelow) continue;
      const open = wayToChosen.has(step) || (opened.get(step.id) ?? !folded.has(step.id));
      hiddenBelow = open ? Infinity : step.depth;
      shown.push({ step, open: steps[index + 1]?.parentId === step.id ? open : undefined });
    }
    return shown;
  }, [steps, byId, chosen, only, q, opened, folded]);

  return { rows, setOpen: (step: Step, open: boolean) => setOpened(new Map(opened).set(step.id, open)) };
}
