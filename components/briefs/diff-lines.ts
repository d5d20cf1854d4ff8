import { diffWordsWithSpace, structuredPatch } from 'diff';

export interface DiffLine {
  sign: string;
  /** The line's number: in the older text if it was removed, and otherwise in the newer. */
  number: number;
  /** Unchanged lines were left out just before this one. */
  afterGap: boolean;
  pieces: { text: string; changed: boolean }[];
}

/** Past these, finding the changes would stall the page, and nobody would read them one by one. */
const maxChangedLines = 2000;
const maxChangedWords = 40;
/** A time limit too, since many identical lines make even a few changes slow to find. */
const longestSearchMs = 500;

/** The changed lines with three around them, or undefined if there are too many. */
export function diffLines(before: string, after: string): DiffLine[] | undefined {
  const ended = (text: string) => text.replaceAll('\r\n', '\n').replace(/(?<=[^\n])$/, '\n');
  const patch = structuredPatch('', '', ended(before), ended(after), '', '', {
    context: 3,
    maxEditLength: maxChangedLines,
    timeout: longestSearchMs,
  });

  return patch?.hunks.flatMap(({ lines, oldStart, newStart }) => {
    let [older, newer] = [oldStart, newStart];
    const rows = lines.map((line, index): DiffLine => {
      const sign = line.charAt(0);
      const number = sign === '-' ? older : newer;
      if (sign !== '+') older += 1;
      if (sign !== '-') newer += 1;
      return {
        sign,
        number,
        afterGap: index === 0 && newStart > 1,
        pieces: [{ text: line.slice(1), changed: false }],
      };
    });
    const signs = rows.map(({ sign }) => sign).join('');
    for (const { index, 1: removed = '', 2: added = '' } of signs.matchAll(/(-+)(\+*)/g)) {
      for (let line = 0; line < Math.min(removed.length, added.length); line += 1)
        markWords(rows[index + line], rows[index + removed.length + line]);
    }
    return rows;
  });
}

function markWords(removed: DiffLine | undefined, added: DiffLine | undefined): void {
  if (!removed?.pieces[0] || !added?.pieces[0]) return;
  const words = diffWordsWithSpace(removed.pieces[0].text, added.pieces[0].text, {
    maxEditLength: maxChangedWords,
  });
  if (!words) return;
  removed.pieces = words
    .filter((word) => !word.added)
    .map((word) => ({ text: word.value, changed: word.removed }));
  added.pieces = words
    .filter((word) => !word.removed)
    .map((word) => ({ text: word.value, changed: word.added }));
}
