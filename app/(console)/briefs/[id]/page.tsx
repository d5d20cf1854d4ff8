import { BriefDetail } from '@/components/briefs/brief-detail';

export default async function BriefPage({ params }: { params: Promise<{ id: string }> }) {
  return <BriefDetail id={(await params).id} />;
}
