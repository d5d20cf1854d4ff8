const listItem = /^\s*([-*•]|\d+[.)]|\(?[a-z]\))\s/i;
const asks = /[?？؟][*_"'”’)\]]*(\s|$)|？/;

/** Whether a message's last paragraph asks something. A list at its end may hold the choices, or the questions. */
export function endsOnQuestion(message: string): boolean {
  const prose = message.replace(/^(`{3,})[^]*?^\1/gm, '(code)').replace(/`[^`\n]*`/g, '(code)');
  const lines = prose.trim().split('\n');
  const choicesFrom = lines.findLastIndex((line) => line.trim() && !listItem.test(line)) + 1;
  const paragraph =
    lines
      .slice(0, choicesFrom)
      .join('\n')
      .split(/\n\s*\n/)
      .at(-1) ?? '';
  return asks.test(paragraph) || lines.slice(choicesFrom).some((item) => /[?？؟]\W*$/.test(item));
}
