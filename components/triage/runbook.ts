/** Each section of the runbook's Markdown, by the cause that its heading names. */
export function runbookEntries(markdown: string): Record<string, string> {
  return Object.fromEntries(
    markdown
      .replaceAll('\r', '')
      .split(/^## /m)
      .map((section) => {
        const [heading = '', ...blocks] = section.trim().split('\n\n');
        // The console shows a line break as one, so only those between a list's items are kept.
        const unwrapped = blocks.map((block) => block.replace(/\n(?!- |\d+\. )/g, ' '));
        return [heading.replaceAll('`', ''), unwrapped.join('\n\n')];
      }),
  );
}
