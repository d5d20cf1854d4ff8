'use client';

import { Database } from 'lucide-react';
import { Badge } from '../ui/badge';
import { useSources } from './source-filter';

/** Names the source that a record mirrors. Our own work gets none. */
export function SourceBadge({ origin }: { origin: { sourceId: string } | null }) {
  const source = useSources().find(({ id }) => id === origin?.sourceId);
  return (
    source && (
      <Badge icon={Database} className="max-w-44! max-sm:hidden">
        {source.name}
      </Badge>
    )
  );
}
