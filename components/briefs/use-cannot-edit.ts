import { useNeedsRole } from '../data/me';
import type { Brief } from './use-revision';

/** The `disabledReason` of whatever would change a brief. */
export function useCannotEdit({ sourceName }: Brief): string | undefined {
  const needsRole = useNeedsRole('operator');
  return sourceName === null ? needsRole : `This is a read-only copy from ${sourceName}. Change it there.`;
}
