'use client';

import { useInfiniteQuery } from '@tanstack/react-query';
import { paths } from '../data/paths';
import { trpc } from '../data/trpc';
import { attemptLook } from '../states/looks';
import { State } from '../states/state';
import { Link } from '../ui/link';
import { Paged, paging } from '../ui/paged';

export function RevisionAttempts({ id, revision }: { id: string; revision: number }) {
  const query = useInfiniteQuery(
    trpc.briefs.attempts.infiniteQueryOptions({ id, revision, limit: 20 }, paging),
  );
  return (
    <section aria-label="Given to" className="space-y-1 pt-2">
      <h3 className="font-semibold">Given to</h3>
      <Paged query={query} empty={<p className="text-faint">No attempt has been given this revision.</p>}>
        {(attempts) => (
          <ol>
            {attempts.map((attempt) => (
              <li key={attempt.id} className="flex h-7 items-center gap-3">
                <Link href={paths.attempt(attempt.taskId, attempt.number)} className="truncate link">
                  Attempt {attempt.number} of {attempt.title}
                </Link>
                <State look={attemptLook(attempt.outcome)} className="shrink-0 text-muted" />
              </li>
            ))}
          </ol>
        )}
      </Paged>
    </section>
  );
}
