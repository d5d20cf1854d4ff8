import { setImmediate } from 'node:timers/promises';
import type { Settlement } from '../server/model/attempt';
import { limits } from '../server/model/limits';
import type { Client } from './client';
import { hasCode, SignalboxError } from './errors';
import { toJson } from './to-json';

interface Waiting {
  item: Settlement;
  bytes: number;
  resolve: () => void;
  reject: (error: unknown) => void;
}

/**
 * Reports results in batches. It never waits to fill one: a batch is whatever ended while the last was on its
 * way, so a lone result is not delayed and a busy daemon makes few requests.
 */
export class Settler {
  readonly #waiting: Waiting[] = [];
  #sending = false;

  constructor(private readonly client: Client) {}

  async settle(item: Settlement): Promise<void> {
    const bytes = Buffer.byteLength(toJson(item));
    await new Promise<void>((resolve, reject) => {
      this.#waiting.push({ item, bytes, resolve, reject });
      if (!this.#sending) void this.#sendAll();
    });
  }

  async #sendAll(): Promise<void> {
    this.#sending = true;
    await setImmediate();
    while (this.#waiting.length > 0) await this.#send(this.#nextBatch());
    this.#sending = false;
  }

  #nextBatch(): Waiting[] {
    let total = 0;
    const overflow = this.#waiting.findIndex(({ bytes }) => (total += bytes) > limits.requestBytes / 2);
    return this.#waiting.splice(0, Math.min(overflow < 0 ? Infinity : overflow || 1, limits.batchItems));
  }

  async #send(batch: Waiting[]): Promise<void> {
    try {
      const answers = await this.client.attempts.settle(batch.map(({ item }) => item));
      const refusals = new Map(answers.map(({ attemptId, code }) => [attemptId, code]));
      for (const { item, resolve, reject } of batch) {
        const code = refusals.get(item.attemptId);
        if (code) reject(new SignalboxError(code, `The end of ${item.attemptId} was refused: ${code}.`));
        else resolve();
      }
    } catch (error) {
      // One result that the server refuses must not cost the others theirs.
      if (batch.length > 1 && hasCode(error, 'invalid', 'too_large', 'internal'))
        for (const one of batch) await this.#send([one]);
      else for (const { reject } of batch) reject(error);
    }
  }
}
