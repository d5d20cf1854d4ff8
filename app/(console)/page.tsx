'use client';

import { Page } from '@/components/ui/page';

export default function TriagePage() {
  return <Page title="Triage">{null}</Page>;
}
