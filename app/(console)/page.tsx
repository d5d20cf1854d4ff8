import { readFileSync } from 'node:fs';
import { Triage } from '@/components/triage/triage';

/** Each section of the runbook, by the cause that its heading names. Read when the console is built. */
function readRunbook(): Record<string, string> {
  const sections = readFileSync('docs/runbook.md', 'utf8').split(/^## /m);
  return Object.fromEntries(
    sections.map((section) => {
      const [heading = '', ...lines] = section.split('\n');
      return [heading.replaceAll('`', '').trim(), lines.join('\n').trim()];
    }),
  );
}

export default function TriagePage() {
  return <Triage runbook={readRunbook()} />;
}
