'use client';

import type { ActionDraft } from '@/server/model/action';
import type { Asked } from '@/server/model/question';
import { plural } from '@/server/model/text';
import { visibleLine } from '@/server/model/visible';
import { useAct } from '../actions/intent';
import { useNeedsRole } from '../data/me';
import { Button } from '../ui/button';

export interface Asker {
  taskId: string;
  title: string;
  questionId: string | null;
}

interface Props {
  asked: Asked;
  /** Whom the answer is for. */
  askers: Asker[];
  /** The question is the reason of a block, and an unblock answers it. */
  isBlock?: boolean;
  onAnswered?: () => void;
}

/** A button for each option. None stands out, since it is not for the console to suggest an answer. */
export function AnswerButtons({ asked, askers, isBlock, onAnswered }: Props) {
  const act = useAct();
  const needsRole = useNeedsRole('operator');
  const [first] = askers;
  const choices = [
    ...asked.options,
    ...(asked.freeText ? [{ id: undefined, label: isBlock ? 'Answer and unblock' : 'Answer' }] : []),
  ];
  const draftOf = (option: string | undefined): ActionDraft =>
    isBlock
      ? { type: 'unblock', taskIds: askers.map(({ taskId }) => taskId) }
      : { type: 'answer', signalIds: askers.flatMap(({ questionId }) => questionId ?? []), option };

  return choices.map(({ id, label }) => (
    <Button
      key={id ?? ''}
      disabledReason={needsRole ?? (first ? undefined : 'Tick the tasks that the answer is for.')}
      onClick={() =>
        act({
          draft: draftOf(id),
          title: `${visibleLine(label)}: ${askers.length > 1 ? plural(askers.length, 'task') : `“${first?.title}”`}`,
          ...(isBlock ? { askedBy: first?.taskId } : { asked }),
          onApplied: onAnswered,
        })
      }
    >
      {visibleLine(label)}
    </Button>
  ));
}
