'use client';

import { Link2, MessageSquare } from 'lucide-react';
import { toast } from 'sonner';
import { formatCost } from '@/server/model/spend';
import type { Step } from '@/server/model/step';
import { paths } from '../data/paths';
import { StateBadge } from '../states/state';
import { Age } from '../ui/age';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { useCommands } from '../ui/commands';
import { plainText } from '../ui/escapes';
import { Keys } from '../ui/keys';
import { AttemptDetail } from './attempt-detail';
import { useComment } from './feedback-dialog';
import { elapsed, lengthMs, tokensInWords, totalOf } from './figures';
import { Part, StepList } from './parts';
import { SpanDetail } from './span-detail';
import { CallDetail, EventDetail, FeedbackDetail, TaskDetail, TurnDetail } from './step-details';
import { stepLook } from './step-looks';
import { ofType, useTrace } from './trace';

export function Inspector({ step }: { step: Step }) {
  const { subject, steps, nowMs } = useTrace();
  const comment = useComment(step);
  const comments = ofType(steps, 'feedback').filter(
    ({ aboutId, kind }) => aboutId === step.id && kind !== 'rollback' && kind !== 'failure',
  );
  const look = stepLook(step);
  const ms = lengthMs(step, nowMs);

  function copyLink() {
    const link = location.origin + paths.trace(subject.id, step.id);
    // The clipboard is missing altogether on plain HTTP.
    void Promise.resolve()
      .then(() => navigator.clipboard.writeText(link))
      .then(
        () => toast.success('Copied the link to this step'),
        () => toast('The link to this step', { description: link }),
      );
  }
  useCommands([
    { group: 'Trace', label: 'Comment on the step', icon: MessageSquare, keys: 'c', ...comment.command },
    { group: 'Trace', label: 'Copy the link to the step', icon: Link2, keys: 'y', run: copyLink },
  ]);

  return (
    <aside
      aria-label="The chosen step"
      className="flex min-h-0 shrink-0 flex-col border-t lg:w-[40%] lg:max-w-2xl lg:border-t-0 lg:border-l"
    >
      <div className="border-b px-5 py-2.5">
        <div className="flex items-center gap-2">
          <h2 className="line-clamp-2 min-w-0 text-base font-semibold wrap-anywhere">
            {plainText(step.title)}
          </h2>
          {step.type !== 'event' && step.type !== 'feedback' && <StateBadge look={look} />}
          {step.discarded && look.label !== 'Rolled back' && step.type !== 'feedback' && (
            <Badge tone="warn">Discarded</Badge>
          )}
          <span className="-mr-2 ml-auto flex">
            {subject.kind !== 'spans' && (
              <Button
                variant="ghost"
                icon={MessageSquare}
                tip={<Keys keys="c" />}
                disabledReason={comment.command.disabledReason}
                onClick={comment.command.run}
              >
                Comment
              </Button>
            )}
            <Button
              variant="ghost"
              icon={Link2}
              aria-label="Copy the link to this step"
              tip="Copy the link to this step"
              onClick={copyLink}
            />
          </span>
        </div>
        <p className="text-xs text-faint">
          <Age time={new Date(step.startMs).toISOString()} as="ago" />
          {ms > 0 &&
            step.type !== 'task' &&
            ` · ${step.endMs === null ? 'running for' : 'took'} ${elapsed(ms)}`}
          {step.tokens && totalOf(step.tokens) > 0 && ` · tokens: ${tokensInWords(step.tokens)}`}
          {step.cost && ` · cost ${formatCost(step.cost)}`}
        </p>
      </div>
      <div
        key={step.id}
        tabIndex={0}
        className="min-h-0 flex-1 space-y-5 overflow-y-auto px-5 py-4 -outline-offset-2"
      >
        {comments.length > 0 && (
          <Part title="Review">
            <StepList steps={comments} />
          </Part>
        )}
        <Detail step={step} />
      </div>
      {comment.dialog}
    </aside>
  );
}

function Detail({ step }: { step: Step }) {
  switch (step.type) {
    case 'task':
      return <TaskDetail step={step} />;
    case 'attempt':
      return <AttemptDetail step={step} />;
    case 'turn':
      return <TurnDetail step={step} />;
    case 'call':
      return <CallDetail step={step} />;
    case 'span':
      return <SpanDetail step={step} />;
    case 'feedback':
      return <FeedbackDetail step={step} />;
    case 'event':
      return <EventDetail step={step} />;
  }
}
