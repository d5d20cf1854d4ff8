import type { FeedbackKind } from '../../model/feedback';
import { limits } from '../../model/limits';
import { clip, excerpt } from '../../model/text';
import type { MirrorAttempt, MirrorEvent, MirrorFeedback, MirrorTask } from '../mirror';
import type { MirrorIds } from '../mirror-ids';
import type { Card, CardEvent } from './cards';
import { field } from './values';

/** For each review event: its kind of feedback, and the payload's fields for the text and the author. */
const reviews = new Map<string, [FeedbackKind, string, string]>([
  ['review_requested', ['comment', 'summary', 'implementer']],
  ['changes_requested', ['request_changes', 'reason', 'reviewer']],
]);

/** A task's events as Hermes wrote them, with its comments and reviews among them as feedback. */
export function historyOf(card: Card, task: MirrorTask, attempts: MirrorAttempt[], ids: MirrorIds) {
  const about = { taskId: task.id, briefId: task.briefId ?? null };
  const attemptOf = new Map(attempts.map((attempt) => [attempt.externalId, attempt]));
  const events: MirrorEvent[] = [];
  const feedback: MirrorFeedback[] = [];

  function addFeedback(
    key: string,
    at: Date,
    kind: FeedbackKind,
    by: string,
    body: string,
    attemptId: string | null,
  ) {
    const [id, author] = [ids('feedback', at, key), clip(by, limits.nameLength)];
    const text = clip(body, limits.proseLength);
    feedback.push({ id, taskId: task.id, kind, text, author, attemptId, createdAt: at });
    const data = { feedbackId: id, source: 'reviewer' as const, kind, text, attemptId, eventId: null };
    events.push({ ...about, externalId: key, at, actor: author, kind: 'feedback.given', data });
  }

  function addEvent({ key, kind, runId, payload, at }: CardEvent) {
    const attempt = attemptOf.get(runId);
    const attemptId = attempt?.id ?? null;
    events.push({
      ...about,
      externalId: key,
      at,
      actor: clip(field(payload, 'author') ?? 'hermes', limits.nameLength),
      daemonId: attempt?.daemonId,
      kind: 'source.reported',
      data: { kind: clip(kind, limits.nameLength), payload: excerpt(payload), attemptId },
    });

    const review = reviews.get(kind);
    if (!review) return;
    const [feedbackKind, text, author] = review;
    const body = field(payload, text) ?? kind.replace('_', ' ');
    addFeedback(`review ${key}`, at, feedbackKind, field(payload, author) ?? 'hermes', body, attemptId);
  }

  const comments = card.comments.toReversed();
  function addComments(due: (at: Date) => boolean) {
    for (let next = comments.at(-1); next && due(next.at); next = comments.at(-1)) {
      addFeedback(`comment ${next.key}`, next.at, 'comment', next.author, next.body, null);
      comments.pop();
    }
  }

  for (const event of card.events) {
    addComments((at) => at < event.at);
    addEvent(event);
    if (event.kind === 'commented') addComments((at) => at <= event.at);
  }
  addComments(() => true);
  return { events, feedback };
}
