'use client';

import { Failure } from '@/components/ui/loaded';
import { Page } from '@/components/ui/page';

export default function ScreenError({ error, reset }: { error: Error; reset: () => void }) {
  return (
    <Page title="This screen failed">
      <Failure error={error} retry={reset} />
    </Page>
  );
}
