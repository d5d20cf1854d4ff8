import type { Claim, WaitFor } from '../server/model/attempt';
import type { Signal } from '../server/model/signal';
import type { Client } from './client';
import { hasCode } from './errors';
import { Outbox } from './outbox';

export type Ending =
  | { outcome: 'completed'; result: unknown }
  | { outcome: 'failed'; error: string }
  | { outcome: 'blocked'; reason: string }
  | { outcome: 'released'; reason?: string; retryAfterMs?: number }
  | { outcome: 'waiting'; for: WaitFor }
  /** The server has ended it already, so there is nothing to report. */
  | { outcome: 'lost'; reason: string };

/** The daemon's side of one open attempt. A handler sees it only through `Attempt`. */
export class Holding {
  readonly startedAt = new Date();
  lastOutputAt: Date | null = null;
  /** The first ending that was chosen. It wins over whatever the handler returns or throws after it. */
  ending: Ending | undefined;
  /** The signals that the handler was given, by id. */
  readonly given = new Map<string, Signal>();

  readonly #unread = new Map<string, Signal>();
  readonly #listeners = new Set<(signal: Signal) => void>();
  readonly #aborter = new AbortController();
  #outbox: Outbox | undefined;

  constructor(
    readonly claim: Claim,
    private readonly client: Client,
  ) {}

  get abortSignal(): AbortSignal {
    return this.#aborter.signal;
  }

  /** Tells the handler to give up. An ending that it had reached before still stands. */
  abort(outcome: 'released' | 'lost', reason: string): void {
    if (outcome === 'lost') this.ending = { outcome, reason };
    else this.ending ??= { outcome, reason, retryAfterMs: 0 };
    this.#aborter.abort(new DOMException(reason, 'AbortError'));
  }

  /** The outbox, noting that the attempt had something to say. */
  output(): Outbox {
    this.lastOutputAt = new Date();
    return (this.#outbox ??= new Outbox(this.client, this.claim.attemptId, (error) => {
      if (hasCode(error, 'lease_lost')) this.abort('lost', error.message);
    }));
  }

  async flush(): Promise<void> {
    await this.#outbox?.flush();
  }

  /** A signal counts as given only once a listener has had it. */
  offer(signal: Signal): void {
    if (this.given.has(signal.id) || this.ending) return;
    if (this.#listeners.size === 0) return void this.#unread.set(signal.id, signal);
    try {
      for (const listener of this.#listeners) listener(signal);
      this.given.set(signal.id, signal);
    } catch (error) {
      this.output().write(`The listener failed on signal ${signal.id}: ${String(error)}\n`);
    }
  }

  listen(listener: (signal: Signal) => void): () => void {
    this.#listeners.add(listener);
    for (const signal of this.#unread.values()) this.offer(signal);
    this.#unread.clear();
    return () => void this.#listeners.delete(listener);
  }
}
