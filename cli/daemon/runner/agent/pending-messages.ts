import type { GivenFeedback } from '../../../../server/model/feedback';
import type { Answer, NewQuestion } from '../../../../server/model/question';
import type { Signal } from '../../../../server/model/signal';
import { feedbackPart, type Part, signalPart } from '../prompt';
import { textAt } from './tool-call';

/** How long a person's words wait for a running tool, before that is interrupted. */
const patienceMs = 10_000;

export interface PendingMessage {
  part: Part;
  /** To be acknowledged once the model has it. */
  signal?: Signal;
  /**
   * When a running tool may be interrupted to deliver it, by `performance.now`. Unset for answers, which never
   * interrupt.
   */
  dueAt?: number;
}

export function messageOfSignal(signal: Signal): PendingMessage {
  // Only the server gives a signal an attempt, so no agent can pass its words off as a person's comment.
  const id = signal.kind === 'comment' && signal.attemptId ? textAt(signal.payload, 'feedbackId') : undefined;
  if (!id) return { part: signalPart(signal), signal, dueAt: performance.now() + signal.staleAfterMs / 2 };
  const { line } = signal.payload as Pick<GivenFeedback, 'line'>;
  const part = feedbackPart({ id, source: 'reviewer', text: textAt(signal.payload, 'text') ?? '', line });
  return { part, signal, dueAt: performance.now() + patienceMs };
}

/** For an answer, or a remark beside one, that the agent's request had no way to carry back. */
export function messageOfAnswer(
  { text, command, options = [] }: NewQuestion,
  answer: Answer,
): PendingMessage {
  const label = options.find(({ id }) => id === answer.option)?.label;
  const part = feedbackPart({
    id: answer.questionId,
    source: 'operator',
    question: [text, command].filter(Boolean).join('\n'),
    text: [label, answer.text].filter(Boolean).join('\n\n'),
  });
  return { part };
}
