import { isOpen, type Signal } from '../server/model/signal';

interface Listener {
  hear: (signal: Signal) => void;
  /** Whether hearing a signal counts as using it. */
  acknowledge: boolean;
}

/** The signals that one attempt has been offered, and which of them its ending acknowledges. */
export class AttemptSignals {
  readonly #heard = new Set<string>();
  readonly #used = new Set<string>();
  readonly #unread = new Map<string, Signal>();
  readonly #listeners = new Set<Listener>();

  constructor(private readonly complain: (problem: string) => void) {}

  get usedIds(): string[] {
    return [...this.#used];
  }

  has(id: string): boolean {
    return this.#heard.has(id) || this.#unread.has(id);
  }

  beginWith(signals: Signal[]): void {
    for (const signal of signals) {
      this.#heard.add(signal.id);
      if (isOpen(signal)) this.#used.add(signal.id);
    }
  }

  markUsed(ids: string[]): void {
    for (const id of ids) if (this.#heard.has(id)) this.#used.add(id);
  }

  offer(signal: Signal): void {
    if (this.#heard.has(signal.id)) return;
    if (this.#listeners.size === 0) return void this.#unread.set(signal.id, signal);
    try {
      for (const { hear } of this.#listeners) hear(signal);
      this.#heard.add(signal.id);
      if ([...this.#listeners].some(({ acknowledge }) => acknowledge)) this.#used.add(signal.id);
    } catch (error) {
      this.complain(`The listener failed on signal ${signal.id}: ${String(error)}`);
    }
  }

  listen(listener: Listener): () => void {
    this.#listeners.add(listener);
    for (const signal of this.#unread.values()) this.offer(signal);
    this.#unread.clear();
    return () => void this.#listeners.delete(listener);
  }
}
