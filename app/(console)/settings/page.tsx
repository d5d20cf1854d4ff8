import { Sources } from '@/components/settings/sources';
import { Tokens } from '@/components/settings/tokens';
import { Page } from '@/components/ui/page';

export default function SettingsPage() {
  return (
    <Page title="Settings">
      <div className="mx-auto w-full max-w-4xl space-y-10 px-gutter py-8">
        <Sources />
        <Tokens />
      </div>
    </Page>
  );
}
