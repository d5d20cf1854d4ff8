import { isFailure } from '@/server/model/attempt';
import { addCosts } from '@/server/model/spend';
import type { Step, Tokens } from '@/server/model/step';
import { duration } from '@/server/model/text';

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

export const totalOf = (tokens: Tokens | null) => (tokens ? tokens.input + tokens.output : 0);

export const shortCount = (count: number) =>
  count < 10_000 ? count.toLocaleString('en') : compact.format(count);

export const tokensInWords = ({ input, output }: Tokens) =>
  `${input.toLocaleString('en')} in, ${output.toLocaleString('en')} out`;

/** Formats a duration more finely than `duration` does, since in a trace 1.2 s against 1.9 s matters. */
export function elapsed(ms: number): string {
  if (ms > 0 && ms < 1) return `${Math.max(1, Math.round(ms * 1000))} µs`;
  if (ms < 999.5 || ms >= 3_600_000) return duration(ms);
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${(ms / 1000).toFixed(1)} s`;
  return `${Math.floor(seconds / 60)} m${seconds % 60 > 0 ? ` ${seconds % 60} s` : ''}`;
}

export const lengthMs = ({ startMs, endMs }: Step, nowMs: number) => Math.max(0, (endMs ?? nowMs) - startMs);

/**
 * A time axis that leaves out the stretches in which nothing ran. Attempts of seconds that lie hours apart
 * would otherwise be too thin to see.
 */
export function timescale(steps: Step[], nowMs: number) {
  const stretches: { startMs: number; endMs: number; beforeMs: number }[] = [];
  let totalMs = 0;
  for (const step of steps.filter(({ type }) => type !== 'task').sort((a, b) => a.startMs - b.startMs)) {
    const { startMs } = step;
    const endMs = startMs + lengthMs(step, nowMs);
    const last = stretches.at(-1);
    if (last && startMs <= last.endMs) {
      totalMs += Math.max(0, endMs - last.endMs);
      last.endMs = Math.max(last.endMs, endMs);
    } else {
      stretches.push({ startMs, endMs, beforeMs: totalMs });
      totalMs += endMs - startMs;
    }
  }

  /** The position of a time on the axis, from 0 to 1. */
  function place(ms: number): number {
    const stretch = stretches.findLast(({ startMs }) => startMs <= ms);
    if (!stretch || totalMs === 0) return 0;
    return (stretch.beforeMs + Math.min(ms, stretch.endMs) - stretch.startMs) / totalMs;
  }
  return { totalMs, place };
}

/** The failed attempts, and the rolled-back turns outside them. The steps are in tree order. */
function wasteIn(steps: Step[]): Step[] {
  const inside = new Set<string | null>();
  return steps.filter((step) => {
    const isWaste = step.discarded || (step.type === 'attempt' && isFailure(step.outcome));
    if (isWaste || inside.has(step.parentId)) inside.add(step.id);
    return isWaste && !inside.has(step.parentId);
  });
}

/** The totals of a list of steps in tree order. */
export function totals(steps: Step[]) {
  const ids = new Set(steps.map(({ id }) => id));
  const discarded = new Set(steps.filter((step) => step.discarded).map(({ id }) => id));
  const count = (test: (step: Step) => boolean) => steps.filter(test).length;
  const tokens = (some: Step[]): Tokens => ({
    input: some.reduce((sum, step) => sum + (step.tokens?.input ?? 0), 0),
    output: some.reduce((sum, step) => sum + (step.tokens?.output ?? 0), 0),
  });
  const roots = steps.filter(({ parentId }) => !ids.has(parentId ?? ''));
  const discardedRoots = steps.filter((step) => step.discarded && !discarded.has(step.parentId ?? ''));
  return {
    tasks: count(({ type }) => type === 'task'),
    attempts: count(({ type }) => type === 'attempt'),
    turns: count(({ type }) => type === 'turn'),
    rollbacks: count((step) => step.type === 'turn' && step.rollback !== null),
    spans: count(({ type }) => type === 'span'),
    tokens: tokens(roots),
    discardedTokens: tokens(discardedRoots),
    cost: addCosts(roots.map(({ cost }) => cost)),
    waste: addCosts(wasteIn(steps).map(({ cost }) => cost)),
  };
}
