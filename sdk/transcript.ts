import { limits } from '../server/model/limits';
import type { Masker } from '../server/model/masker';
import { jsonBytes } from '../server/model/text';
import type { TimedEntry, TranscriptEntry } from '../server/model/transcript';
import { fitEntry, isRunning } from './fit-entry';
import { pause } from './pause';

const gatherMs = 200;
/** Of a request, unless it holds a single entry. */
const batchBytes = limits.valueBytes;

/** Sends an attempt's transcript in the background. Of an entry that changes faster than that, only the last copy goes. */
export class Transcript {
  readonly #unsent = new Map<string, TimedEntry>();
  readonly #running = new Map<string, string>();
  readonly #hurry = new AbortController();
  #sending: Promise<void> | undefined;
  #lastMs = 0;

  constructor(
    private readonly send: (entries: TimedEntry[]) => Promise<void>,
    private readonly masker: Masker,
  ) {}

  record(entry: TranscriptEntry): void {
    const unsent = this.#unsent.get(entry.id);
    if (unsent && !isRunning(unsent)) return;
    // The server orders entries, and the copies of one, by their times. So no two may have the same.
    this.#lastMs = Math.max(Date.now(), this.#lastMs + 1);
    const at = new Date(this.#lastMs).toISOString();
    const startedAt = this.#running.get(entry.id) ?? at;
    if (isRunning(entry)) this.#running.set(entry.id, startedAt);
    else this.#running.delete(entry.id);
    this.#unsent.set(entry.id, { ...entry, startedAt, at });
    this.#sending ??= this.#sendAll();
  }

  async flush(): Promise<void> {
    this.#hurry.abort();
    await this.#sending;
  }

  async #sendAll(): Promise<void> {
    while (this.#unsent.size > 0) {
      await pause(gatherMs, this.#hurry.signal);
      for (let left = this.#unsent.size; left > 0;) {
        const batch = this.#take();
        left -= batch.length;
        await this.send(batch);
      }
    }
    this.#sending = undefined;
  }

  #take(): TimedEntry[] {
    const batch: TimedEntry[] = [];
    let bytes = 0;
    for (const entry of this.#unsent.values()) {
      const fitted = fitEntry(entry, this.masker);
      bytes += jsonBytes(fitted);
      if (batch.length > 0 && (bytes > batchBytes || batch.length === limits.batchItems)) break;
      batch.push(fitted);
      this.#unsent.delete(entry.id);
    }
    return batch;
  }
}
