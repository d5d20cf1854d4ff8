import { diffWordsWithSpace } from 'diff';
import { refractor } from 'refractor';
import docker from 'refractor/docker';
import hcl from 'refractor/hcl';
import toml from 'refractor/toml';
import tsx from 'refractor/tsx';
import type { PatchLine } from '@/server/model/patch';

for (const language of [docker, hcl, toml, tsx]) refractor.register(language);

/** A run of a line in one colour. */
export interface Piece {
  text: string;
  colour?: string | undefined;
  /** It differs from the line that this one replaces, or is replaced by. */
  changed?: boolean;
}

/** The endings that are not a name of their language already. */
const languages = new Map(
  Object.entries({
    js: 'jsx',
    mjs: 'js',
    cjs: 'js',
    mts: 'ts',
    cts: 'ts',
    rs: 'rust',
    h: 'c',
    cc: 'cpp',
    hpp: 'cpp',
    pl: 'perl',
    tf: 'hcl',
    zsh: 'bash',
    vue: 'html',
    svelte: 'html',
    jsonl: 'json',
  }),
);

/** By the names of Prism's tokens. */
const colours = new Map(
  Object.entries({
    'text-faint': 'comment prolog doctype',
    'text-violet': 'keyword atrule important tag',
    'text-ok': 'string char regex attr-value',
    'text-warn': 'number boolean constant attr-name symbol',
    'text-accent': 'function class-name builtin property key selector title',
  }).flatMap(([colour, tokens]) => tokens.split(' ').map((token) => [token, colour])),
);

/** Longer lines are generated, and can keep a grammar's regular expressions busy for seconds. */
const longestColouredLine = 500;
const maxChangedWords = 12;

type Node = ReturnType<typeof refractor.highlight>['children'][number];

function colourLines(texts: string[], path: string): Piece[][] {
  const ending = path.toLowerCase().split(/[./]/).pop() ?? '';
  const language = languages.get(ending) ?? ending;
  if (!refractor.registered(language)) return texts.map((text) => [{ text }]);

  const lines: Piece[][] = [[]];
  function walk(node: Node, colour?: string): void {
    if (node.type === 'element') {
      const own = (node.properties.className as string[]).map((name) => colours.get(name)).find(Boolean);
      for (const child of node.children) walk(child, own ?? colour);
    } else if (node.type === 'text') {
      for (const [index, text] of node.value.split('\n').entries()) {
        if (index > 0) lines.push([]);
        if (text) lines.at(-1)?.push({ text, colour });
      }
    }
  }
  const isLong = (text: string) => text.length > longestColouredLine;
  const source = texts.map((text) => (isLong(text) ? '' : text)).join('\n');
  for (const node of refractor.highlight(source, language).children) walk(node);
  return texts.map((text, index) => (isLong(text) ? [{ text }] : (lines[index] ?? [])));
}

/** Cuts coloured pieces again where the changed words begin and end. */
function markWords(pieces: Piece[], words: { value: string; added: boolean; removed: boolean }[]): Piece[] {
  const rest = [...pieces];
  return words.flatMap(({ value, added, removed }) => {
    const cut: Piece[] = [];
    for (let left = value.length, piece; left > 0 && (piece = rest.shift()); left -= piece.text.length) {
      cut.push({ ...piece, text: piece.text.slice(0, left), changed: added || removed });
      if (piece.text.length > left) rest.unshift({ ...piece, text: piece.text.slice(left) });
    }
    return cut;
  });
}

/** The pieces of each line. Each side is read as a text of its own, so that a comment or string may span lines. */
export function highlight(lines: PatchLine[], path: string): Map<PatchLine, Piece[]> {
  const pieces = new Map<PatchLine, Piece[]>();
  for (const side of ['old', 'new'] as const) {
    const own = lines.filter((line) => line[side] !== undefined);
    const coloured = colourLines(
      own.map(({ text }) => text),
      path,
    );
    own.forEach((line, index) => pieces.set(line, coloured[index] ?? []));
  }

  const signs = lines.map(({ sign }) => sign).join('');
  for (const { index, 1: removed = '', 2: added = '' } of signs.matchAll(/(-+)(\+*)/g)) {
    if (removed.length !== added.length) continue;
    for (let at = index; at < index + removed.length; at++) {
      const [before, after] = [lines[at], lines[at + removed.length]];
      if (!before || !after || before.text.length + after.text.length > 2 * longestColouredLine) continue;
      const words = diffWordsWithSpace(before.text, after.text, { maxEditLength: maxChangedWords });
      if (!words) continue;
      pieces.set(
        before,
        markWords(
          pieces.get(before) ?? [],
          words.filter((word) => !word.added),
        ),
      );
      pieces.set(
        after,
        markWords(
          pieces.get(after) ?? [],
          words.filter((word) => !word.removed),
        ),
      );
    }
  }
  return pieces;
}
