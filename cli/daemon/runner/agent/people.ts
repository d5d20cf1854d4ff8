import { hash } from 'node:crypto';
import type { Attempt } from '../../../../sdk/attempt';
import { limits } from '../../../../server/model/limits';
import type { Answer, NewQuestion } from '../../../../server/model/question';
import { clip } from '../../../../server/model/text';

/** The same for questions that mean the same, in any attempt. */
export const subjectOf = (value: unknown) => hash('sha256', JSON.stringify(value), 'base64url');
export const subjectOfAnswer = ({ key }: Answer) => key?.split('/')[0];

/** The questions that one attempt puts to people. */
export class People {
  readonly #overdue = new AbortController();
  readonly #open = new Set<Promise<unknown>>();
  readonly #unheard: Map<string | undefined, Answer>;

  constructor(
    private readonly attempt: Pick<Attempt, 'id' | 'ask'>,
    private readonly waitMs: number,
    /** Earlier answers that the agent has not had yet. Each serves once, if it asks the same again. */
    unheard: Answer[],
  ) {
    this.#unheard = new Map(unheard.map((answer) => [subjectOfAnswer(answer), answer]));
  }

  /** Aborts when a question has outlasted the wait. It is still open then, and the attempt has to end blocked on it. */
  get overdue(): AbortSignal {
    return this.#overdue.signal;
  }

  get isAsking(): boolean {
    return this.#open.size > 0;
  }

  /** Resolves with nothing if the question is overdue or was withdrawn. */
  async ask(
    question: NewQuestion,
    { subject = subjectOf(question), withdraw }: { subject?: string; withdraw?: AbortSignal } = {},
  ): Promise<Answer | undefined> {
    const earlier = this.#unheard.get(subject);
    if (this.#unheard.delete(subject)) return earlier;

    const deadline = performance.now() + this.waitMs;
    const asking = this.#put(question, subject, this.waitMs, withdraw).then((answer) => {
      if (!answer && !withdraw?.aborted && performance.now() >= deadline) this.#overdue.abort();
      return answer;
    });
    this.#open.add(asking);
    return asking.finally(() => this.#open.delete(asking));
  }

  /** Asks without waiting, for an attempt that is about to end. */
  leave(question: NewQuestion): Promise<Answer | undefined> {
    return this.#put(question, subjectOf(question), 0);
  }

  /** Resolves when no question is being waited for, or one is overdue. */
  async settled(): Promise<void> {
    while (this.isAsking && !this.overdue.aborted) await Promise.race(this.#open).catch(() => {});
  }

  #put(question: NewQuestion, subject: string, waitMs: number, signal?: AbortSignal) {
    // With the attempt's id in the key, the SDK does not answer a new "Shall I go on?" with an old yes.
    const key = `${subject}/${this.attempt.id}`;
    const text = clip(question.text.trim() || 'The agent asks for an answer.', limits.proseLength);
    return this.attempt.ask({ ...question, text, key }, { waitMs, signal });
  }
}
