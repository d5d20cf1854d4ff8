import type { Signal } from '../server/model/signal';
import type { Client } from './client';
import type { DaemonOptions, PokeReport } from './daemon-options';
import { hasCode, messageOf } from './errors';
import type { Holding } from './holding';
import type { Leases } from './leases';

const rememberedSignals = 10_000;

const isOpen = ({ state }: Signal) => state === 'pending' || state === 'delivered';
const isPoke = (signal: Signal) => signal.kind === 'poke' && isOpen(signal);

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
    private readonly options: Pick<DaemonOptions, 'onSignal' | 'onPoke'>,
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
      // With no such attempt here, the server offers it to the task's next.
      for (const holding of this.leases.all()) if (holding.claim.task.id === to.taskId) holding.offer(signal);
    } else if (typeof onSignal === 'function' || this.#replies.has(signal.id)) {
      this.#handle(signal, () => typeof onSignal === 'function' && onSignal(signal));
    } else if (onSignal === 'attempts') {
      this.#kept.set(signal.id, signal);
      for (const holding of this.leases.all()) holding.offer(signal);
    }
  }

  /** The signals with which an attempt begins, oldest first. */
  async give(holding: Holding): Promise<Signal[]> {
    const { signals } = holding.claim;
    for (const poke of signals.filter(isPoke)) this.receive(poke);
    if (this.#kept.size > 0) await this.#dropMovedOn();
    const given = [...signals.filter((signal) => !isPoke(signal)), ...this.#kept.values()];
    for (const signal of given) holding.given.set(signal.id, signal);
    return given.sort((a, b) => a.createdAt.localeCompare(b.createdAt));
  }

  async acknowledge(signal: Signal, reply?: unknown): Promise<void> {
    if (!isOpen(signal)) return;
    this.#kept.delete(signal.id);
    this.#remember(signal.id, Promise.resolve(reply));
    await this.client.signals.ack(signal.id, this.daemonId, reply).catch((error: unknown) => {
      // It was re-targeted, cancelled or acknowledged meanwhile, which is not this daemon's concern.
      if (!hasCode(error, 'conflict')) throw error;
    });
  }

  #handle(signal: Signal, handler: () => unknown): void {
    const reply = this.#replies.get(signal.id) ?? Promise.resolve().then(handler);
    this.#remember(signal.id, reply);
    const work = reply
      .then(
        (value) => this.acknowledge(signal, value),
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

  /** While the daemon was idle, a kept signal may have been re-targeted or cancelled, or have expired. */
  async #dropMovedOn(): Promise<void> {
    for (const kept of [...this.#kept.values()]) {
      const now = await this.client.signals.get(kept.id).catch(() => kept);
      const moved = JSON.stringify(now.to) !== JSON.stringify(kept.to);
      if (!isOpen(now) || moved || (now.holderId ?? this.daemonId) !== this.daemonId)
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
