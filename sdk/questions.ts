import { createHash } from 'node:crypto';
import { limits } from '../server/model/limits';
import type { Answer, NewQuestion } from '../server/model/question';
import type { Client } from './client';

export interface AskOptions {
  /** How long to wait for a person. A minute by default. */
  waitMs?: number;
  /** Aborting it withdraws the question. */
  signal?: AbortSignal;
}

const keyOf = ({ key, text, command, options = [] }: NewQuestion) =>
  key?.trim() ??
  createHash('sha256')
    .update(JSON.stringify([text, command, options.map(({ id, label }) => [id, label])]))
    .digest('hex');

/** The questions of one attempt. */
export class Questions {
  readonly #unanswered = new Set<string>();
  readonly #earlier: Map<string | null, Answer>;

  constructor(
    private readonly client: Client,
    private readonly attemptId: string,
    earlier: Answer[],
  ) {
    this.#earlier = new Map(earlier.map((answer) => [answer.key, answer]));
  }

  /** Those whose answer this attempt has not seen. */
  get unansweredIds(): string[] {
    return [...this.#unanswered];
  }

  async ask(question: NewQuestion, { waitMs = 60_000, signal }: AskOptions): Promise<Answer | undefined> {
    if (signal?.aborted) return undefined;
    const key = keyOf(question);
    // A handler starts from its top in each attempt, and so comes to the same question again.
    const earlier = this.#earlier.get(key);
    if (this.#earlier.delete(key)) return earlier;

    const deadline = performance.now() + waitMs;
    const { questions } = this.client;
    let asked = await questions.ask(this.attemptId, { ...question, key });
    this.#unanswered.add(asked.id);
    const withdrawn = new Promise<undefined>((resolve) => {
      if (signal?.aborted) resolve(undefined);
      signal?.addEventListener('abort', () => resolve(undefined), { once: true });
    });
    while (asked.state === 'open' && performance.now() < deadline) {
      const leftMs = Math.min(Math.ceil(deadline - performance.now()), limits.pollWaitMs);
      const looked = questions.get(asked.id, { waitMs: Math.max(leftMs, 0) });
      asked = (await Promise.race([looked, withdrawn])) ?? (await questions.withdraw(asked.id));
    }
    if (asked.state !== 'open') this.#unanswered.delete(asked.id);
    return asked.answer ?? undefined;
  }
}
