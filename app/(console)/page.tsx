import { readFileSync } from 'node:fs';
import { runbookEntries } from '@/components/triage/runbook';
import { Triage } from '@/components/triage/triage';

/** A static page, so the runbook is read when the console is built. */
export default function TriagePage() {
  return <Triage runbook={runbookEntries(readFileSync('docs/runbook.md', 'utf8'))} />;
}
