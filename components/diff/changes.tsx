'use client';

import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { gitCommand } from '@/server/model/branches';
import { plural } from '@/server/model/text';
import type { DiffFacts } from '@/server/model/workspace';
import { useNeedsRole } from '../data/me';
import { client } from '../data/trpc';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { CopyLine } from '../ui/copy';
import { Loaded } from '../ui/loaded';
import { Section } from '../ui/page';
import { ChangedFileView } from './changed-file';
import { LineCounts } from './file-diff';

const filesAtOnce = 100;

interface Props {
  task: { id: string; resultAttemptId: string | null };
  diff: DiffFacts;
  actions?: ReactNode;
}

/** A task's branch against its base, to be read, commented on and merged. */
export function Changes({ task, diff, actions }: Props) {
  const { attemptId, attemptNumber, base, commit, fileCount, store, comments } = diff;
  const files = useQuery({
    queryKey: ['diff', attemptId, commit],
    queryFn: async () => (await client.tasks.diff.query({ id: attemptId })).files,
    staleTime: Infinity,
  });
  const mayComment = !useNeedsRole('reviewer');
  const [shown, setShown] = useState(filesAtOnce);
  const commented = new Set(comments.map(({ line }) => line?.path));
  const isResult = attemptId === task.resultAttemptId;

  return (
    <Section
      title="Changes"
      summary={
        <>
          {plural(fileCount, 'file')} after attempt {attemptNumber}
          {fileCount > 0 && ':'} {fileCount > 0 && <LineCounts {...diff} />}
        </>
      }
      actions={actions}
    >
      <div className="space-y-3">
        {task.resultAttemptId && !isResult && (
          <Callout tone="warn">
            The attempt that gave the result sent no diff, so this one may be out of date.
          </Callout>
        )}
        {fileCount === 0 && <p className="text-faint">Its branch is the same as its base.</p>}
        {fileCount > 0 && isResult && (
          <div className="space-y-1">
            <p className="text-muted">
              To merge it, run this {store.kind === 'bare' && 'in a clone '}on{' '}
              {store.host ?? 'the daemon’s host'}:
            </p>
            <CopyLine text={diff.mergeCommand} />
          </div>
        )}
        {fileCount > 0 && !isResult && (
          <p className="wrap-anywhere text-muted">
            The work so far, on the branch <code className="font-mono text-xs">{diff.branch}</code>.
          </p>
        )}
        <Loaded query={files}>
          {(all) => (
            <>
              {all
                .filter(({ path }, index) => index < shown || commented.has(path))
                .map((file) => (
                  <ChangedFileView
                    key={`${attemptId} ${file.path}`}
                    taskId={task.id}
                    {...{ diff, file, mayComment }}
                  />
                ))}
              {all.length > shown && (
                <Button repeats onClick={() => setShown(shown + filesAtOnce)}>
                  Show more ({plural(all.length - shown, 'file')})
                </Button>
              )}
              {fileCount > all.length && (
                <>
                  <Callout tone="warn">
                    {plural(fileCount - all.length, 'more file')} changed than can be listed here.
                  </Callout>
                  <CopyLine text={gitCommand(store.path, 'diff', '--stat', base, commit)} />
                </>
              )}
            </>
          )}
        </Loaded>
      </div>
    </Section>
  );
}
