const listItem = /^\s*([-*•]|\d+[.)]|\(?[a-z]\))\s/i;
const asks = /[?？؟][*_"'”’)\]]*(\s|$)|？/;

/** Whether a message's last paragraph asks something, or the one before the list of choices with which it ends. */
export function endsOnQuestion(message: string): boolean {
  const prose = message.replace(/^(`{3,})[^]*?^\1/gm, '(code)').replace(/`[^`\n]*`/g, '(code)');
  const paragraphs = prose.trim().split(/\n\s*\n/);
  const lastOfProse = paragraphs.findLastIndex((paragraph) => !listItem.test(paragraph));
  return asks.test(paragraphs.slice(Math.max(lastOfProse, 0)).join('\n'));
}
