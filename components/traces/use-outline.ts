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

/** Past these, a trace opens as a list of its attempts or tasks. */
const openAttempts = 3;
const openBriefSteps = 60;

/** The rows that are on show: all but what is folded or, under a filter, what matches and what lies above it. */
export function useOutline(trace: Trace, chosen: Step | undefined, only: StepFilter | null, q: string) {
  const { steps, byId } = trace;
  const [opened, setOpened] = useState<ReadonlyMap<string, boolean>>(new Map());
  // Decided once, so that a trace that grows does not fold up under its reader.
  const [folded] = useState(() => {
    const attempts = ofType(steps, 'attempt');
    const tasks = ofType(steps, 'task');
    if (tasks.length > 0)
      return new Set(tasks.length > 1 && steps.length > openBriefSteps ? tasks.map(({ id }) => id) : []);
    return new Set(
      attempts.length > openAttempts
        ? attempts.filter(({ id }) => id !== chosen?.id).map(({ id }) => id)
        : [],
    );
  });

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
