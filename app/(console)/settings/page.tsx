import { Alerts } from '@/components/settings/alerts';
import { Prices } from '@/components/settings/prices';
import { Retention } from '@/components/settings/retention';
import { Sessions } from '@/components/settings/sessions';
import { Sources } from '@/components/settings/sources';
import { SpanImports } from '@/components/settings/span-imports';
import { Tokens } from '@/components/settings/tokens';
import { Page } from '@/components/ui/page';

export default function SettingsPage() {
  return (
    <Page title="Settings">
      <div className="mx-auto w-full max-w-4xl space-y-10 px-gutter py-8">
        <Sources />
        <SpanImports />
        <Alerts />
        <Prices />
        <Tokens />
        <Sessions />
        <Retention />
      </div>
    </Page>
  );
}
