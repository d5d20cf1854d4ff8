import { DaemonDetail } from '@/components/daemons/daemon-detail';

export default async function DaemonPage({ params }: { params: Promise<{ id: string }> }) {
  return <DaemonDetail id={(await params).id} />;
}
