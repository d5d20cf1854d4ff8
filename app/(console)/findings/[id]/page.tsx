import { StoredFindingPage } from '@/components/triage/stored-finding';

export default async function FindingPage({ params }: { params: Promise<{ id: string }> }) {
  return <StoredFindingPage id={(await params).id} />;
}
