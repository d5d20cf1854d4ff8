import { useQuery } from '@tanstack/react-query';
import { createContext, use } from 'react';
import type { Step, StepOf, TraceSubject } from '@/server/model/step';
import { client, queryClient, trpc } from '../data/trpc';

export interface Trace {
  subject: TraceSubject;
  steps: Step[];
  partial: boolean;
  byId: Map<string | null, Step>;
  version: string;
  /** The present time, at which the bar of a running step ends. */
  nowMs: number;
}

/** A live query that transfers the steps again only when they have changed. */
export function useTraceQuery(id: string) {
  const queryKey = [...trpc.traces.waterfall.pathKey(), id];
  return useQuery({
    queryKey,
    structuralSharing: false,
    async queryFn(): Promise<Trace> {
      const known = queryClient.getQueryData<Trace>(queryKey);
      const answer = await client.traces.waterfall.query({ id, knownVersion: known?.version });
      const { subject, version, readAt, waterfall } = answer;
      const head = { subject, version, nowMs: Date.parse(subject.asOf ?? readAt) };
      if (!waterfall) return { ...(known as Trace), ...head };
      return { ...head, ...waterfall, byId: new Map(waterfall.steps.map((step) => [step.id, step])) };
    },
  });
}

export const TraceContext = createContext<(Trace & { show: (stepId: string) => void }) | null>(null);

export function useTrace() {
  const trace = use(TraceContext);
  if (!trace) throw new Error('Only the screen of a trace has one.');
  return trace;
}

/** Outermost first. */
export function stepsAbove({ byId }: Pick<Trace, 'byId'>, step: Step): Step[] {
  const above: Step[] = [];
  for (let next = byId.get(step.parentId); next; next = byId.get(next.parentId)) above.push(next);
  return above.reverse();
}

export function stepsBelow({ steps }: Pick<Trace, 'steps'>, step: Step): Step[] {
  const start = steps.indexOf(step) + 1;
  const end = steps.findIndex(({ depth }, index) => index >= start && depth <= step.depth);
  return steps.slice(start, end < 0 ? undefined : end);
}

export const ofType = <Type extends Step['type']>(steps: Step[], type: Type) =>
  steps.filter((step): step is StepOf<Type> => step.type === type);

/** The step that the URL names. Failing that, the attempt with the result, the last attempt, or the last model call. */
export function chosenStep({ steps, byId, subject }: Trace, id: string | null): Step | undefined {
  return (
    byId.get(id) ??
    (id === null ? undefined : steps.find((step) => step.eventId === id)) ??
    byId.get(subject.task?.resultAttemptId ?? null) ??
    ofType(steps, 'attempt').at(-1) ??
    ofType(steps, 'span').findLast(({ kind }) => kind === 'model') ??
    steps[0]
  );
}
