import { stripVTControlCharacters } from 'node:util';
import { limits } from '../../../server/model/limits';
import { jsonBytes } from '../../../server/model/text';

const keptLength = limits.valueBytes;
const reasonLength = 2000;
/** A panic can be followed by the stacks of hundreds of threads. */
const searchedLength = 256 * 1024;

/** The beginning and the end of a stream of any length. */
export class CapturedOutput {
  #head = '';
  #tail = '';
  #length = 0;

  add(text: string): void {
    this.#length += text.length;
    if (this.#head.length < keptLength) this.#head += text;
    this.#tail += text;
    if (this.#tail.length > 2 * keptLength) this.#tail = this.#tail.slice(-keptLength);
  }

  /** As much of its end as is searched for a fault. */
  recent(): string {
    return stripVTControlCharacters(this.#tail.slice(-searchedLength));
  }

  /** Its last lines, as an error or a question. */
  end(): string {
    const text = stripVTControlCharacters(this.#tail.slice(-8 * reasonLength)).trim();
    return text.length <= reasonLength ? text : text.slice(-reasonLength).replace(/^.*\n/, '');
  }

  /** Work that is done is not failed for saying too much: past the limit of a result, the middle gives way. */
  toResult(): { output: string; truncated?: true } {
    const whole = { output: this.#head };
    if (this.#length === this.#head.length && jsonBytes(whole) <= limits.valueBytes) return whole;

    for (let kept = Math.floor(Math.min(this.#length, keptLength) * 0.49); ; kept = Math.floor(kept * 0.8)) {
      const gap = `\n[${this.#length - 2 * kept} characters left out]\n`;
      const output = (this.#head.slice(0, kept) + gap + this.#tail.slice(-kept)).toWellFormed();
      const result = { output, truncated: true as const };
      if (jsonBytes(result) <= limits.valueBytes) return result;
    }
  }
}
