import { readFileSync } from 'node:fs';
import { Triage } from '@/components/triage/triage';

/** Each section of the runbook, by the cause that its heading names. Read when the console is built. */
function readRunbook(): Record<string, string> {
  const sections = readFileSync('docs/runbook.md', 'utf8').split(/^## /m);
  return Object.fromEntries(
    sections.map((section) => {
      const [heading = '', ...blocks] = section.trim().split(/\r?\n\r?\n/);
      // The console shows a line break as one, so only those between a list's items are kept.
      const unwrapped = blocks.map((block) => block.replace(/\r?\n(?!- |\d+\. )/g, ' '));
      return [heading.replaceAll('`', ''), unwrapped.join('\n\n')];
    }),
  );
}

export default function TriagePage() {
  return <Triage runbook={readRunbook()} />;
}
