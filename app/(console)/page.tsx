import { runbookEntries } from '@/components/triage/runbook';
import { Triage } from '@/components/triage/triage';

export default function TriagePage() {
  return <Triage runbook={runbookEntries(process.env.RUNBOOK ?? '')} />;
}
