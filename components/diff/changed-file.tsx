'use client';

import { useCallback, useEffect, useState } from 'react';
import { gitCommand } from '@/server/model/branches';
import type { PatchLine } from '@/server/model/patch';
import { plural } from '@/server/model/text';
import type { ChangedFile, DiffFacts } from '@/server/model/workspace';
import { CopyLine } from '../ui/copy';
import { tabStorage } from '../ui/tab-storage';
import { FileDiff } from './file-diff';
import { Comment, NewComment, Thread } from './line-comments';

const statuses = { added: 'New', deleted: 'Deleted', renamed: 'Renamed', modified: undefined };
const omissions = { binary: 'Binary', too_large: 'Too large to show' };
const modes: Record<string, string> = {
  100644: 'Now a plain file',
  100755: 'Executable',
  120000: 'Link',
  160000: 'Submodule',
};

const placeOf = (line: PatchLine) =>
  line.new === undefined
    ? { side: 'old' as const, number: line.old ?? 0 }
    : { side: 'new' as const, number: line.new };
const keyOf = ({ side, number }: { side: string; number: number }) => `${side} ${number}`;

interface Props {
  taskId: string;
  diff: DiffFacts;
  file: ChangedFile;
  mayComment: boolean;
}

/** One file of a task's diff, with the comments on its lines. */
export function ChangedFileView({ taskId, diff, file, mayComment }: Props) {
  const { path, oldPath, status, mode, omitted, patch = null, additions, deletions } = file;
  const { attemptId, store, base, commit } = diff;
  const comments = diff.comments.filter(({ line }) => line?.path === path);

  const storedAs = `commenting ${attemptId} ${path}`;
  const [writing, setWriting] = useState(() => tabStorage.get<string[]>(storedAs) ?? []);
  const [latest, setLatest] = useState<string>();
  useEffect(() => tabStorage.set(storedAs, writing.length > 0 ? writing : undefined), [storedAs, writing]);
  const begin = useCallback((line: PatchLine) => {
    const key = keyOf(placeOf(line));
    setWriting((keys) => [...new Set([...keys, key])]);
    setLatest(key);
  }, []);

  function below(line: PatchLine) {
    const place = placeOf(line);
    const key = keyOf(place);
    const here = comments.filter((comment) => comment.line && keyOf(comment.line) === key);
    if (here.length === 0 && !writing.includes(key)) return undefined;
    return (
      <Thread>
        {here.map((comment) => (
          <Comment key={comment.id} comment={comment} />
        ))}
        {writing.includes(key) && (
          <NewComment
            {...{ taskId, attemptId }}
            line={{ path, ...place }}
            focused={key === latest}
            onClose={() => setWriting((keys) => keys.filter((other) => other !== key))}
          />
        )}
      </Thread>
    );
  }

  const labels = [
    comments.length > 0 && plural(comments.length, 'comment'),
    statuses[status],
    mode && modes[mode],
    omitted && omissions[omitted],
  ].filter((label) => typeof label === 'string');
  return (
    <FileDiff
      {...{ path, oldPath, patch, labels, additions, deletions, below }}
      important={comments.length + writing.length > 0}
      onComment={mayComment ? begin : undefined}
    >
      {omitted ? (
        <>
          <p>Its contents stay in the repository{store.host && `, on ${store.host}`}:</p>
          <CopyLine text={gitCommand(store.path, '--literal-pathspecs', 'diff', base, commit, '--', path)} />
          {comments.map((comment) => (
            <Comment key={comment.id} comment={comment} />
          ))}
        </>
      ) : (
        <p>
          {status === 'added' || status === 'deleted' ? 'The file is empty.' : 'None of its lines changed.'}
        </p>
      )}
    </FileDiff>
  );
}
