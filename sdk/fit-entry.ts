import { limits } from '../server/model/limits';
import { MaskedStream, type Masker } from '../server/model/masker';
import { clip } from '../server/model/text';
import type { FileChange, TimedEntry, TranscriptEntry } from '../server/model/transcript';
import { messageOf } from './errors';
import { toJson } from './to-json';

/** In characters, of all an entry's diffs. Small enough that it fits in a request however its text is escaped. */
const diffsLength = 2 * limits.entryTextLength;

export const isRunning = (entry: TranscriptEntry) =>
  entry.type === 'message' ? entry.running === true : entry.status === 'running';

/** The entry as the server will take it, since one that it refused would cost the others of its request. */
export function fitEntry(entry: TimedEntry, masker: Masker): TimedEntry {
  // Masked before it is clipped. The end of a running text may be the first half of a secret, and is held back.
  const mask = (text: string) =>
    isRunning(entry) ? new MaskedStream(masker).write(text) : masker.mask(text);
  const text = (text: string) => clip(mask(text), limits.entryTextLength);
  if (entry.type === 'message') return { ...entry, text: text(entry.text) };

  const value = (value: unknown) =>
    value == null ? undefined : text(typeof value === 'string' ? value : asJson(value, masker));
  return {
    ...entry,
    name: entry.name || 'tool',
    kind: entry.kind || undefined,
    title: entry.title && clip(masker.mask(entry.title)),
    input: value(entry.input),
    output: value(entry.output),
    diffs: entry.diffs && fitDiffs(entry.diffs),
  };
}

function asJson(value: unknown, { mask }: Masker): string {
  try {
    return toJson(value, mask);
  } catch (error) {
    return `Not recorded: ${messageOf(error)}`;
  }
}

/** A diff of clipped texts would show changes that nobody made, so one that is too large keeps only its path. */
function fitDiffs(diffs: FileChange[]): FileChange[] {
  let room = diffsLength;
  return diffs.slice(0, limits.batchItems).map(({ path, oldText, newText }) => {
    const [before, after] = [oldText?.length ?? 0, newText.length];
    if (Math.max(before, after) > limits.entryTextLength || before + after > room)
      return { path, newText: '', omitted: true };
    room -= before + after;
    return { path, oldText, newText };
  });
}
