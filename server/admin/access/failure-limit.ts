import { RateLimiterMemory } from 'rate-limiter-flexible';
import { Refusal } from '../../model/errors';
import type { Log } from '../../platform/log';
import { looksIssued } from '../../platform/secrets';

const failuresPerWindow = 20;
export const failureWindowSeconds = 60;

const tooMany = () =>
  new Refusal('rate_limited', 'Too many credentials from this address have failed. Try again in a minute.');

/**
 * Limits the failed credentials of each address. One daemon with a revoked token must not lock out the rest of
 * its host, so a secret that we issued, which nobody can guess, is always checked. A chosen admin token can be
 * guessed: past the limit it is refused unchecked, unless that address has already shown that it knows it.
 */
export class FailureLimit {
  readonly #failures = new RateLimiterMemory({ points: failuresPerWindow, duration: failureWindowSeconds });
  readonly #trusted = new Set<string>();

  constructor(private readonly log: Log) {}

  async check<Result>(address: string, secret: string, authenticate: () => Promise<Result>): Promise<Result> {
    // A guess is counted before it is checked, or a burst of them would all pass as the first.
    const guess = !looksIssued(secret) && !this.#trusted.has(address);
    if (guess) await this.#count(address);
    try {
      const result = await authenticate();
      if (guess) this.#trusted.add(address);
      return result;
    } catch (error) {
      if (!guess && error instanceof Refusal && error.code === 'unauthenticated') await this.#count(address);
      throw error;
    }
  }

  async #count(address: string): Promise<void> {
    const { consumedPoints } = await this.#failures.penalty(address);
    if (consumedPoints === failuresPerWindow + 1)
      this.log.warn({ address }, 'Too many credentials have failed');
    if (consumedPoints > failuresPerWindow) throw tooMany();
  }
}
