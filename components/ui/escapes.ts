/* eslint-disable no-control-regex -- control characters are the subject here */
import Anser from 'anser';

/** Window titles and hyperlinks, character sets, and control characters other than tab, newline and escape. */
const unprintable =
  /\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[()][0-9A-Z]|\x1b(?!\[)|[\0-\x08\v\f\x0e-\x1a\x1c-\x1f]/g;

/** A progress bar redraws its line, and only the last drawing stays. */
const lastDrawing = (line: string) => line.split('\r').findLast(Boolean) ?? '';

/** Terminal output as runs of text, each with its colour. */
export function terminalRuns(text: string) {
  const printable = text.replace(unprintable, '').split('\n').map(lastDrawing).join('\n');
  return Anser.ansiToJson(printable, { use_classes: true, remove_empty: true });
}

export const plainText = (text: string) =>
  terminalRuns(text)
    .map((run) => run.content)
    .join('');
