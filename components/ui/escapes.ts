/* eslint-disable no-control-regex -- control characters are the subject here */
import Anser from 'anser';

/** Window titles and hyperlinks, character sets, and control characters other than tab, newline and escape. */
const unprintable =
  /\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[()][0-9A-Z]|\x1b(?!\[)|[\0-\x08\v\f\x0e-\x1a\x1c-\x1f]/g;
const colour = /\x1b\[[\d;]{0,64}m/g;
/** Cursor moves and broken sequences. Anser takes seconds over a long one, and drops the text that follows it. */
const notColour = /\x1b(?!\[[\d;]{0,64}m)(?:\[[0-?]*[ -/]*[@-~]?)?/g;
/** Each run becomes an element of the page. */
const maxRuns = 20_000;

/** A progress bar redraws its line, and only the last drawing stays. */
const lastDrawing = (line: string) => line.split('\r').findLast(Boolean) ?? '';

const withOnlyColours = (text: string) =>
  text.replace(unprintable, '').replace(notColour, '').split('\n').map(lastDrawing).join('\n');

/** Terminal output as runs of text, each with its colour. Output that changes colour too often has none. */
export function terminalRuns(text: string) {
  const coloured = withOnlyColours(text);
  const tooMany = coloured.split('\x1b', maxRuns + 1).length > maxRuns;
  return Anser.ansiToJson(tooMany ? coloured.replace(colour, '') : coloured, {
    use_classes: true,
    remove_empty: true,
  });
}

export const plainText = (text: string) => withOnlyColours(text).replace(colour, '');
