import { parseFields } from './json';
import type { ModelRequest } from './read-request';

const endOfEvent = /\r\n\r\n|\n\r?\n|\r\r/g;
const longestEnd = 4;

/**
 * Decides which bytes of a stream its client sees, and when. The usage that only the gateway asked for is left out.
 * The last event is held until the call is recorded, because a client that stops there sends its next request at
 * once, and that must find this call's cost counted.
 */
export class EventGate {
  /** The last event has come. */
  closed = false;
  // Latin-1 carries any bytes, and a piece can end inside a character.
  #unfinished: string[] = [];
  #tail = '';
  #held = '';
  #inComment = false;

  constructor(private readonly request: Pick<ModelRequest, 'endpoint' | 'askedForUsage'>) {}

  /** Returns what may be passed on now. */
  take(piece: Uint8Array): Buffer {
    let text = Buffer.from(piece.buffer, piece.byteOffset, piece.length).toString('latin1');
    let passed = '';
    while (text && !this.closed) {
      const length = this.#commentLength(text);
      if (length > 0) {
        passed += text.slice(0, length);
        text = text.slice(length);
        continue;
      }
      endOfEvent.lastIndex = 0;
      const end = endOfEvent.test(this.#tail + text) ? endOfEvent.lastIndex - this.#tail.length : undefined;
      this.#unfinished.push(text.slice(0, end));
      this.#tail = end === undefined ? (this.#tail + text).slice(1 - longestEnd) : '';
      text = end === undefined ? '' : text.slice(end);
      if (end !== undefined) passed += this.#judge(this.#unfinished.splice(0).join(''));
    }
    this.#held += text;
    return Buffer.from(passed, 'latin1');
  }

  /** What is left when the stream has ended. */
  rest(): Buffer {
    const unfinished = this.#judge(this.#unfinished.splice(0).join(''));
    return Buffer.from(unfinished + this.#held, 'latin1');
  }

  /** Comments and blank lines between events keep a connection alive, so they pass as they come. */
  #commentLength(text: string): number {
    if (this.#unfinished.length > 0) return 0;
    if (!this.#inComment && !/^[:\r\n]/.test(text)) return 0;
    const end = text.search(/[\r\n]/);
    this.#inComment = end < 0;
    return end < 0 ? text.length : end + 1;
  }

  #judge(event: string): string {
    const { protocol } = this.request.endpoint;
    const data = (event.match(/^data:.*/gm) ?? []).map((line) => line.slice(5)).join('\n');
    const json = parseFields(data) ?? {};
    if (data.trim() === '[DONE]' || json.error || json.type === 'error' || protocol.isLast?.(json)) {
      this.closed = true;
      this.#held += event;
      return '';
    }
    return this.request.askedForUsage && protocol.usageOnRequest?.isAnswer(json) ? '' : event;
  }
}
