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
  #overflow: { text: string; dropped: number } | undefined;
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
    if (this.#text.length >= keptLength) this.#overflow ??= { text: '', dropped: 0 };
    if (this.#overflow) this.#overflow.text += text;
    else this.#text += text;

    if (this.#overflow && this.#overflow.text.length > 2 * keptLength) {
      this.#overflow.dropped += this.#overflow.text.length - keptLength;
      this.#overflow.text = this.#overflow.text.slice(-keptLength);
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
    for (let text = this.#take(); text || this.#note; text = this.#take()) {
      const note = this.#note;
      this.#note = undefined;
      if (text) await this.client.attempts.log(this.attemptId, text).catch(this.onError);
      if (note) await this.client.attempts.progress(this.attemptId, note).catch(this.onError);
    }
    this.#sending = undefined;
  }

  #take(): string {
    if (!this.#text && this.#overflow) {
      const { text, dropped } = this.#overflow;
      this.#text = dropped > 0 ? `\n[${dropped} characters were not sent]\n${text}` : text;
      this.#overflow = undefined;
    }
    const chunk = this.#text.slice(0, cutPoint(this.#text));
    this.#text = this.#text.slice(chunk.length);
    return chunk;
  }
}

/** Where to end a chunk: at a line break if there is one, and never inside a surrogate pair. */
function cutPoint(text: string): number {
  if (text.length <= chunkLength) return text.length;
  const splitsPair = (text.codePointAt(chunkLength - 1) ?? 0) > 0xffff;
  return text.lastIndexOf('\n', chunkLength) + 1 || chunkLength + (splitsPair ? 1 : 0);
}
