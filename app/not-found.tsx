import { SearchX } from 'lucide-react';
import { ButtonLink } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';

export default function NotFound() {
  return (
    <main className="pt-24">
      <title>No such page · Signalbox</title>
      <Notice
        icon={SearchX}
        title="There is no such page"
        action={<ButtonLink href="/">Go to Triage</ButtonLink>}
      />
    </main>
  );
}
