import { isOpen, pokeKind, type Signal } from '../server/model/signal';
import type { Client } from './client';
import { hasCode, messageOf } from './errors';
import type { Holding } from './holding';
import type { Leases } from './leases';
import type { PokeReport, SignalHandlers } from './signal-handlers';

const rememberedSignals = 10_000;

const isPoke = (signal: Signal) => signal.kind === pokeKind && isOpen(signal);

/** A signal that was re-targeted, cancelled or acknowledged meanwhile is no longer this daemon's concern. */
export function ignoreMovedOn(error: unknown): void {
  if (!hasCode(error, 'conflict')) throw error;
}

/** Takes a daemon's signals to whoever handles them, drops repeats, and acknowledges. */
export class Inbox {
  /** The reply to each recent signal, so that a repeat is acknowledged again but not handled again. */
  readonly #replies = new Map<string, Promise<unknown>>();
  /** Signals to the daemon that wait for an attempt to succeed with them. */
  readonly #kept = new Map<string, Signal>();
  readonly #working = new Set<Promise<void>>();

  constructor(
    private readonly client: Client,
    private readonly daemonId: string,
    private readonly leases: Leases,
    private readonly options: SignalHandlers,
    private readonly notice: (message: string) => void,
  ) {}

  async idle(): Promise<void> {
    await Promise.all(this.#working);
  }

  receive(signal: Signal): void {
    const { onSignal, onPoke = (_, report) => report } = this.options;
    const { to } = signal;
    if (isPoke(signal)) return this.#handle(signal, () => onPoke(signal, this.#report()));
    if ('taskId' in to) {
      // If the task is not running here, the signal is dropped. The server offers it to the task's next attempt.
      for (const holding of this.#running())
        if (holding.claim.task.id === to.taskId) holding.signals.offer(signal);
    } else if (typeof onSignal === 'function') {
      this.#handle(signal, () => onSignal(signal));
    } else if (onSignal === 'attempts') {
      if (!this.#kept.has(signal.id) && this.#running().length === 0)
        this.notice(`Signal ${signal.id} is kept for the next task.`);
      this.#kept.set(signal.id, signal);
      for (const holding of this.#running())
        if (this.#mayHave(holding, signal)) holding.signals.offer(signal);
    }
  }

  /** The signals with which an attempt begins, oldest first. */
  async give(holding: Holding): Promise<Signal[]> {
    const { signals } = holding.claim;
    for (const poke of signals.filter(isPoke)) this.receive(poke);
    if (this.#kept.size > 0) await this.#dropMovedOn();
    const kept = [...this.#kept.values()].filter((signal) => this.#mayHave(holding, signal));
    const given = [...signals.filter((signal) => !isPoke(signal)), ...kept];
    holding.signals.beginWith(given);
    return given.sort((a, b) => a.createdAt.localeCompare(b.createdAt));
  }

  /** Drops kept signals that an attempt has acknowledged. */
  forget(ids: string[]): void {
    for (const id of ids) this.#kept.delete(id);
  }

  #running(): Holding[] {
    return this.leases.all().filter(({ ending }) => !ending);
  }

  /** A queue's signal is meant for one worker, so it is with one attempt at a time. */
  #mayHave(holding: Holding, { id, to }: Signal): boolean {
    const hasIt = (other: Holding) => other !== holding && !other.lostSignal.aborted && other.signals.has(id);
    return !('queue' in to && this.leases.all().some(hasIt));
  }

  #handle(signal: Signal, handler: () => unknown): void {
    const reply = this.#replies.get(signal.id) ?? Promise.resolve().then(handler);
    this.#remember(signal.id, reply);
    const work = reply
      .then(
        (value) => this.client.signals.ack(signal.id, this.daemonId, value).then(() => {}, ignoreMovedOn),
        (error: unknown) => {
          this.#replies.delete(signal.id);
          throw error;
        },
      )
      .catch((error: unknown) => this.notice(`Signal ${signal.id} stays open: ${messageOf(error)}`))
      .finally(() => this.#working.delete(work));
    this.#working.add(work);
  }

  #remember(id: string, reply: Promise<unknown>): void {
    this.#replies.set(id, reply);
    const [oldest = id] = this.#replies.keys();
    if (this.#replies.size > rememberedSignals) this.#replies.delete(oldest);
  }

  /** While the daemon was idle, a kept signal may have ended, been re-targeted or gone to another daemon. */
  async #dropMovedOn(): Promise<void> {
    for (const kept of [...this.#kept.values()]) {
      const now = await this.client.signals.get(kept.id).catch(() => undefined);
      const moved = JSON.stringify(now?.to) !== JSON.stringify(kept.to);
      if (!now || !isOpen(now) || moved || (now.holderId ?? this.daemonId) !== this.daemonId)
        this.#kept.delete(kept.id);
    }
  }

  #report(): PokeReport {
    return {
      running: this.leases.all().map(({ claim, startedAt, lastOutputAt }) => ({
        attemptId: claim.attemptId,
        taskId: claim.task.id,
        title: claim.task.title,
        startedAt: startedAt.toISOString(),
        lastOutputAt: lastOutputAt?.toISOString() ?? null,
      })),
    };
  }
}
