import { partsOfSpanId, type Span } from '../../model/span';
import type { Usage } from '../../model/spend';
import type { StepOf } from '../../model/step';
import { transcriptService } from '../../model/transcript';
import { groupBy, idsOf } from '../../platform/group';
import { spanIdOfStep } from '../spans/to-span';
import type { Records } from './records';
import type { StepTree } from './step-tree';
import { lineOf } from './words';

/** Events keep whole milliseconds, and spans do not. */
const roundingMs = 1;

/** A step's own tokens and cost, from the ledger. */
export const figuresOf = ({ inputTokens, outputTokens, costUsd, costIsPartial }: Usage) => ({
  tokens: { input: inputTokens, output: outputTokens },
  cost: { costUsd, costIsPartial },
});

/** The tokens that only a span tells of. They have no cost, since any agent can send a span. */
const claimedBy = ({ inputTokens, outputTokens, tokensBelow }: Span) =>
  !tokensBelow &&
  (inputTokens !== null || outputTokens !== null) && {
    tokens: { input: inputTokens ?? 0, output: outputTokens ?? 0 },
    cost: { costUsd: null, costIsPartial: true },
  };

const holds = ({ startMs, endMs }: StepOf<'turn'>, span: Span) =>
  startMs - roundingMs <= span.startMs && span.startMs + span.durationMs <= (endMs ?? Infinity) + roundingMs;

/** Adds each span under its parent. One with none goes under the turn that it ran in, or else its attempt. */
export function addSpans(tree: StepTree, { spans, events, subject, reported }: Records): void {
  const spanIds = new Set(idsOf(spans));
  const calls = new Map(
    events.flatMap((event) => (event.kind === 'model.called' ? [[event.data.spanId, event]] : [])),
  );
  const metered = new Set([
    ...reported.keys(),
    ...spans.filter(({ usage }) => usage).map(({ attemptId }) => attemptId),
  ]);
  const turns = tree.all('turn');
  const named = new Map([...turns, ...tree.all('call')].map(({ id }) => [spanIdOfStep(id), id]));
  // Mirrored spans are not matched to turns by time: a source's times are too coarse, and it names the turn when it
  // knows it.
  const turnsIn = groupBy(
    subject.origin ? [] : turns,
    ({ parentId }) => tree.find('call', parentId)?.parentId ?? parentId,
  );

  /**
   * The innermost turn that was running during the span. Where parallel sub-agents both fit, it is the turn that
   * started them.
   */
  function innermostTurn(span: Span): string | null {
    for (let id = span.attemptId; ;) {
      const [turn, rival] = turnsIn.get(id)?.filter((candidate) => holds(candidate, span)) ?? [];
      if (!turn || rival) return id;
      id = turn.id;
    }
  }

  function parentOf(span: Span): string | null {
    if (span.parentId && spanIds.has(span.parentId)) return span.parentId;
    return named.get(partsOfSpanId(span.parentId ?? '').spanId) ?? innermostTurn(span);
  }

  for (const span of spans) {
    const { id, taskId, kind, startMs, usage } = span;
    const parentId = parentOf(span);
    // An instrumented agent reports again what the ledger has counted.
    const figures = usage ? figuresOf(usage) : !metered.has(span.attemptId) && claimedBy(span);
    const subjectName = { model: span.model, tool: span.tool, agent: span.agent, other: null }[kind];
    tree.add(
      {
        type: 'span',
        id,
        parentId,
        taskId,
        title: lineOf(span.name) ?? 'Unnamed span',
        note: lineOf(span.error ?? (subjectName && !span.name.includes(subjectName) ? subjectName : null)),
        startMs,
        endMs:
          span.running && tree.find('attempt', span.attemptId)?.outcome === null
            ? null
            : startMs + span.durationMs,
        ...figures,
        kind,
        eventId: calls.get(id)?.id ?? null,
        decision: calls.get(id)?.data.decision ?? null,
        isEntry: span.service === transcriptService,
        failed: span.status === 'error',
      },
      // Breaks ties in time. In a turn, the model's span comes before the calls that it asks for. Elsewhere a span
      // comes last.
      tree.find('turn', parentId) ? -1 : events.length,
    );
  }
}
