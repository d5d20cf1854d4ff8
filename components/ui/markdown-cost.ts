// The Markdown parser runs on the page's own thread and cannot be interrupted. Its time grows with the square of
// several things, and its stack with nesting, so a text is measured first. Ordinary writing is far below each limit.

const maxLength = 100_000;
/** Quotes and lists inside one another. */
const maxDepth = 24;
/** Lines, quotes and list items in the whole text. */
const maxBlocks = 3000;
/** Punctuation in the whole text, each of which the parser stops at. */
const maxPunctuation = 12_000;
/** Each mark is matched against every other of its paragraph. This allows one paragraph of 700, or many smaller. */
const maxMarkPairs = 700 ** 2;
/** Each bracket can make the parser read its paragraph again, or copy the definition of a link. */
const maxBracketCost = 1_000_000;
/** From each word after an open bracket, the parser looks all the way back to it. */
const maxWordPairs = 7000 ** 2;
/** A table's short rows are filled up with empty cells. */
const maxCells = 10_000;
/**
 * The parser looks for an email address starting from each dot and dash of a word, which is quadratic in a long one.
 */
const maxWordCost = 2_000_000;

const marks = /[*_~[\]`<]/g;
/** A run of backticks that is never closed costs as much as a bracket. Single ones close one another. */
const brackets = /[[\]<]|`{2,}/g;
const punctuation = /[!-/:-@[-`{-~]/g;
/** A quote's or a list item's sign, or the indentation that continues an item. */
const container = /[ \t]?(?:>|[-+*](?=\s|$)|\d{1,9}[.)](?=\s|$)|\[\^[^\]\s]{1,999}\]:)| {2}|\t/y;

const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;
const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);

/** Whether the text can be shown as Markdown without stalling or failing the page. */
export function isCheapMarkdown(text: string): boolean {
  if (text.length > maxLength || count(text, punctuation) > maxPunctuation) return false;
  const depths = text.split('\n').map(depthOf);
  if (depths.some((depth) => depth > maxDepth) || depths.length + sum(depths) > maxBlocks) return false;

  const paragraphs = text.split(/\n[ \t]*\n/);
  const longestDefinition = Math.max(
    0,
    ...paragraphs.filter((one) => one.includes(']:')).map(({ length }) => length),
  );
  return (
    sum(paragraphs.map((one) => count(one, brackets) * Math.max(one.length, longestDefinition))) <=
      maxBracketCost &&
    sum(paragraphs.map((paragraph) => count(paragraph, marks) ** 2)) <= maxMarkPairs &&
    sum(paragraphs.map((one) => (one.includes('[') ? count(one, /\w+|\S/g) ** 2 : 0))) <= maxWordPairs &&
    sum(paragraphs.map(cellsOf)) <= maxCells &&
    sum(text.split(/\s/).map((word) => word.length * count(word, punctuation))) <= maxWordCost
  );
}

function depthOf(line: string): number {
  container.lastIndex = 0;
  let depth = 0;
  while (container.test(line)) depth += 1;
  return depth;
}

function cellsOf(paragraph: string): number {
  const rows = paragraph.split('\n');
  return rows.length * Math.max(...rows.map((row) => count(row, /\|/g)));
}
