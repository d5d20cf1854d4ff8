import { styleText } from 'node:util';

type Style = Parameters<typeof styleText>[0];

const coloured = process.stdout.isTTY && process.stdout.hasColors();
export const paint = (style: Style, text: string) => (coloured ? styleText(style, text) : text);

/** Agents' and users' text as one line, with nothing in it that a terminal would obey. */
export const oneLine = (text: string) => text.replace(/[\p{Cc}\s\u202a-\u202e\u2066-\u2069]+/gu, ' ').trim();

export const print = (...lines: string[]) => console.log(lines.join('\n'));
export const printJson = (value: unknown) => print(JSON.stringify(value, null, 2));
export const warn = (message: string) => console.error(`signalbox: ${oneLine(message)}`);

/** Rows of plain text as lines with aligned columns. */
export function columns(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map(oneLine));
  const widths: number[] = [];
  for (const row of cells) row.forEach((cell, at) => (widths[at] = Math.max(widths[at] ?? 0, cell.length)));
  return cells.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

/** One word of a command that is printed for pasting into a shell. */
export const shellWord = (word: string) =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${oneLine(word).replaceAll("'", `'\\''`)}'`;
