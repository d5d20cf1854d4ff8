import { SignalDetail } from '@/components/signals/signal-detail';

export default async function SignalPage({ params }: { params: Promise<{ id: string }> }) {
  return <SignalDetail id={(await params).id} />;
}
