/**
 * What a screen would hide, obey or draw as something else: controls, format characters such as the bidirectional
 * overrides, whatever Unicode lets a font ignore, and every blank but the plain space. Line feeds and tabs are left.
 */
const hidden = /([^\P{C}\n\t]|[^\P{Z} ]|\p{Default_Ignorable_Code_Point}|\u2800)/u;

const names: Record<string, string> = {
  '\n': 'LF',
  '\t': 'TAB',
  '\r': 'CR',
  '\x1b': 'ESC',
  '\b': 'BS',
  '\x7f': 'DEL',
};

const nameOf = (character: string) =>
  names[character] ?? `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;

/** A text in pieces, of which each hidden character is one, under its name. */
export const visiblePieces = (text: string) =>
  text
    .split(hidden)
    .map((piece, index) => ({ named: index % 2 === 1, text: index % 2 === 1 ? nameOf(piece) : piece }))
    .filter(({ text }) => text !== '');

/** Letter for letter, with each hidden character named: "rm ⟨U+202E⟩txt.sh". */
export const visible = (text: string) =>
  visiblePieces(text)
    .map(({ named, text }) => (named ? `⟨${text}⟩` : text))
    .join('');

/** The same on one line, where a line break must not pass for a space. */
export const visibleLine = (text: string) => visible(text).replaceAll('\n', ' ⏎ ').replaceAll('\t', ' ');
