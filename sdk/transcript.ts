import { limits } from '../server/model/limits';
import { MaskedStream, type Masker } from '../server/model/masker';
import { clip, jsonBytes } from '../server/model/text';
import type { TimedEntry, TranscriptEntry } from '../server/model/transcript';
import { messageOf } from './errors';
import { pause } from './pause';
import { toJson } from './to-json';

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
      const fitted = this.#fit(entry);
      bytes += jsonBytes(fitted);
      if (batch.length > 0 && (bytes > batchBytes || batch.length === limits.batchItems)) break;
      batch.push(fitted);
      this.#unsent.delete(entry.id);
    }
    return batch;
  }

  /** Masks before it clips, and holds back the end of a running text that may be the first half of a secret. */
  #fit(entry: TimedEntry): TimedEntry {
    const mask = (text: string) =>
      isRunning(entry) ? new MaskedStream(this.masker).write(text) : this.masker.mask(text);
    const text = (text: string) => clip(mask(text), limits.entryTextLength);
    if (entry.type === 'message') return { ...entry, text: text(entry.text) };

    const value = (value: unknown) => {
      if (typeof value === 'string') return text(value);
      const json = asJson(value, this.masker);
      return json === undefined || json.length <= limits.entryTextLength
        ? json && (JSON.parse(json) as unknown)
        : text(json);
    };
    let room = 4 * limits.entryTextLength;
    // A diff of clipped texts would show changes that nobody made, so one that is too large keeps only its path.
    const diffs = entry.diffs?.slice(0, limits.batchItems).map((diff) => {
      const lengths = [diff.oldText?.length ?? 0, diff.newText.length] as const;
      if (Math.max(...lengths) > limits.entryTextLength / 2 || lengths[0] + lengths[1] > room)
        return { path: diff.path, oldText: '', newText: '', omitted: true };
      room -= lengths[0] + lengths[1];
      return diff;
    });
    const title = entry.title && clip(this.masker.mask(entry.title));
    return { ...entry, title, input: value(entry.input), output: value(entry.output), diffs };
  }
}

const isRunning = (entry: TranscriptEntry) =>
  entry.type === 'message' ? entry.running === true : entry.status === 'running';

/** A value that JSON cannot hold must not cost the entries around it. */
function asJson(value: unknown, { mask }: Masker): string | undefined {
  try {
    return toJson(value, mask);
  } catch (error) {
    return JSON.stringify(`Not recorded: ${messageOf(error)}`);
  }
}
