import { type Answer, type Asked, labelOf } from '@/server/model/question';
import { isOpen } from '@/server/model/signal';
import { visibleLine } from '@/server/model/visible';
import type { Signal } from '../signals/signal-story';
import { Exact } from '../ui/exact';
import { Section } from '../ui/page';
import { AnswerButtons } from './answer-buttons';
import { AskedText } from './asked';

/** A question on the page of its signal, with its buttons or its answer. */
export function QuestionSection({
  signal,
  payload,
  reply,
}: {
  signal: Signal;
  payload?: unknown;
  reply?: unknown;
}) {
  const [asked, answer] = [payload as Asked, reply as Answer | null];
  const { id, fromTask } = signal;
  const chosen = labelOf(asked, answer?.option ?? null);
  return (
    <Section title="Question">
      <div className="space-y-3">
        <AskedText asked={asked} />
        {isOpen(signal) && fromTask && (
          <div className="flex flex-wrap gap-1.5">
            <AnswerButtons
              asked={asked}
              askers={[{ taskId: fromTask.id, title: fromTask.title, questionId: id }]}
            />
          </div>
        )}
        {answer && (
          <div>
            <p className="font-medium">
              {answer.by} {chosen ? `chose “${visibleLine(chosen)}”` : 'answered'}
            </p>
            <Exact text={answer.text} />
          </div>
        )}
      </div>
    </Section>
  );
}
