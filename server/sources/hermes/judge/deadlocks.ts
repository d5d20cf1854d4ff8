import { quoted, shortLine } from '../../../model/words';
import type { Step } from '../command-line';
import { acceptWork, answer, asksForReview } from '../fixes';
import { factsOf } from '../kanban-task';
import { type Task, titled, type JudgementBuilder } from './judgement-builder';

const waits = /\b(wait\w*|await\w*|needs?|depends?|until|pending|requires?|blocked (on|by)|resume)\b/i;
const namesChildren = /\b(child|children|sub-?tasks?|sub-?cards?)\b/i;
const namesResults = /\b(results?|finish\w*|complet\w+|done|outputs?|delegated)\b/i;

/** After a child's id, these say that the child waits, as it should. */
const childWaits = /^\W*(can|will|may|should|needs?|depends?|waits?|is waiting|starts?)\b/i;

const idOf = ({ externalId }: Task) => externalId ?? '';

/**
 * Hermes refuses a circle of links, but a child waits for its parent, and the parent's worker can say that it
 * waits for the child. That half of the circle is only in its words.
 */
export function deadlocks(builder: JudgementBuilder): void {
  for (const task of builder.open()) {
    const words = task.behind.length > 0 && wordsOf(task, builder);
    if (!words) continue;
    const reviewers = task.behind.filter(({ title, queue }) => /review|\bqa\b/i.test(`${title} ${queue}`));
    if (task.externalStatus === 'blocked' && asksForReview(words) && reviewers.length > 0) {
      awaitsOwnReview(builder, task, words, reviewers);
      continue;
    }
    const awaited = awaitedChildren(task, words);
    if (awaited.length > 0) awaitsOwnChildren(builder, task, words, awaited);
  }
}

/** What the task's worker said that it waits for. */
function wordsOf(task: Task, { ageMs, work }: JudgementBuilder): string | null | undefined {
  const { waitsInVain, worker } = factsOf(task);
  if (task.blockCause === 'question') return task.blockReason;
  if (task.blockCause) return undefined;
  const said = task.attempt && worker?.news?.text;
  const ranLong = ageMs(task.stateSince) > work.thresholds.noProgressMs;
  return waitsInVain ?? (said && ranLong && /\b(wait|await|poll)/i.test(said) ? said : undefined);
}

function awaitedChildren(task: Task, words: string): Task[] {
  const { waitsInVain } = factsOf(task);
  if (!waitsInVain && !waits.test(words)) return [];
  const names = (name: string) => words.includes(name) && !childWaits.test(words.split(name)[1] ?? '');
  const ids = new Set(words.split(/[^\w-]+/));
  const isNamed = (other: Task) =>
    (ids.has(idOf(other)) && names(idOf(other))) || (other.title.length > 8 && names(other.title));
  const named = task.behind.filter((child) => [...withDescendants(child)].some(isNamed));
  if (named.length > 0) return named;

  const own = task.behind.filter((child) => factsOf(child).madeByParent);
  if (namesChildren.test(words)) return own.length > 0 ? own : task.behind;
  return waitsInVain || namesResults.test(words) ? own : [];
}

function withDescendants(task: Task): Set<Task> {
  // A set's iterator also visits what is added on the way.
  const reached = new Set([task]);
  for (const { behind } of reached) for (const next of behind) reached.add(next);
  return reached;
}

function awaitsOwnChildren(builder: JudgementBuilder, task: Task, words: string, awaited: Task[]): void {
  const id = idOf(task);
  // A link is refused while any path leads the other way, so all the old ones go first.
  const inTheWay = task.behind.filter((child) => awaited.some((one) => withDescendants(child).has(one)));
  const release: Record<string, Step[]> = { blocked: [['unblock', id]], triage: [['specify', id]] };
  const steps = [
    ...inTheWay.map((child) => ['unlink', id, idOf(child)]),
    ...awaited.map((child) => ['link', idOf(child), id]),
    ...(release[task.externalStatus ?? ''] ?? []),
  ];
  builder.stuck([task], {
    cause: 'deadlock',
    subject: id,
    summary: `${quoted(task.title)} waits for ${titled(awaited)}, which cannot start until it is done`,
    evidence: [
      `Its worker said: ${shortLine(words)}`,
      `The circle: ${[task, ...awaited.slice(0, 1), task].map(idOf).join(' → ')}. In Hermes a child waits for its parent, so the links are the wrong way round.`,
    ],
    since: task.stateSince,
    burnsMoney: !task.blockCause,
    fixes: [
      builder.byHand({
        label: 'Turn the links round',
        steps,
        why: "This rests on the worker's own words, so read them and then run it yourself.",
      }),
      ...(task.externalStatus === 'blocked' ? answer(builder.source, [task]) : []),
    ],
  });
}

function awaitsOwnReview(builder: JudgementBuilder, task: Task, words: string, reviewers: Task[]): void {
  const unlinks = reviewers.map((child) => ['unlink', idOf(task), idOf(child)]);
  builder.stuck([task], {
    cause: 'deadlock',
    subject: idOf(task),
    summary: `${quoted(task.title)} waits for a review by ${titled(reviewers)}, which cannot start until it is done`,
    evidence: [`Its worker said: ${shortLine(words)}`, 'A blocked parent never releases its children.'],
    since: task.stateSince,
    fixes: [
      builder.byHand({ ...acceptWork([idOf(task)]), label: 'Complete it, so that the review starts' }),
      builder.byHand({
        label: 'Start the review, and leave it blocked',
        steps: unlinks,
        why: 'Signalbox does not change links.',
      }),
    ],
  });
}
