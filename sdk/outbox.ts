import { limits } from '../server/model/limits';
import { MaskedStream, type Masker } from '../server/model/masker';
import type { Client } from './client';
import { pause } from './pause';

const gatherMs = 200;
/** In characters. Small enough that a request stays within the limits however its text is escaped. */
const chunkLength = 128 * 1024;
const keptLength = limits.logEndBytes;

/** Sends an attempt's log and progress in the background, so that its handler never waits for the server. */
export class Outbox {
  #text = '';
  #note: string | undefined;
  /**
   * Once more text is waiting than the server would keep, only the newest is held here, with a count of what was
   * dropped.
   */
  #overflow: { text: string; droppedBytes: number } | undefined;
  #sending: Promise<void> | undefined;
  readonly #hurry = new AbortController();
  readonly #stream: MaskedStream;

  constructor(
    private readonly client: Client,
    private readonly attemptId: string,
    masker: Masker,
    private readonly onError: (error: unknown) => void,
  ) {
    this.#stream = new MaskedStream(masker);
  }

  write(text: string): void {
    this.#add(this.#stream.write(text));
  }

  #add(text: string): void {
    if (!text) return;
    if (this.#text.length >= keptLength) this.#overflow ??= { text: '', droppedBytes: 0 };
    if (this.#overflow) this.#overflow.text += text;
    else this.#text += text;

    if (this.#overflow && this.#overflow.text.length > 2 * keptLength) {
      const cut = outsidePair(this.#overflow.text, this.#overflow.text.length - keptLength);
      this.#overflow.droppedBytes += Buffer.byteLength(this.#overflow.text.slice(0, cut));
      this.#overflow.text = this.#overflow.text.slice(cut);
    }
    this.#sending ??= this.#send();
  }

  progress(note: string): void {
    this.#note = note;
    this.#sending ??= this.#send();
  }

  /** Resolves when all has been sent. An attempt that has ended takes no more. */
  async flush(): Promise<void> {
    this.#add(this.#stream.end());
    this.#hurry.abort();
    await this.#sending;
  }

  async #send(): Promise<void> {
    await pause(gatherMs, this.#hurry.signal);
    while (this.#text || this.#overflow || this.#note) {
      const { text, skippedBytes } = this.#take();
      const note = this.#note;
      this.#note = undefined;
      if (text) await this.client.attempts.log(this.attemptId, text, skippedBytes).catch(this.onError);
      if (note) await this.client.attempts.progress(this.attemptId, note).catch(this.onError);
    }
    this.#sending = undefined;
  }

  #take(): { text: string; skippedBytes: number | undefined } {
    let skippedBytes;
    if (!this.#text && this.#overflow) {
      this.#text = this.#overflow.text;
      skippedBytes = this.#overflow.droppedBytes || undefined;
      this.#overflow = undefined;
    }
    const chunk = this.#text.slice(0, cutPoint(this.#text));
    this.#text = this.#text.slice(chunk.length);
    return { text: chunk, skippedBytes };
  }
}

/** Where to end a chunk: at a line break if there is one, and never inside a surrogate pair. */
function cutPoint(text: string): number {
  if (text.length <= chunkLength) return text.length;
  return text.lastIndexOf('\n', chunkLength) + 1 || outsidePair(text, chunkLength);
}

/** This index, or the next if this one is inside a surrogate pair. */
const outsidePair = (text: string, index: number) =>
  index + ((text.codePointAt(index - 1) ?? 0) > 0xffff ? 1 : 0);
