import { limits } from '../../../../server/model/limits';
import { clip, jsonBytes } from '../../../../server/model/text';
import type { ChangedFile, NewDiff } from '../../../../server/model/workspace';
import { type SealedGit, textOf } from './sealed-git';

const statuses: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

/** Git does not compare a larger file, and calls it binary. */
const largestComparedBytes = 16 * limits.patchBytes;

/** A branch against its base, within the limits of one request. No attribute has a say, so none can hide a file. */
export async function readDiff(
  git: SealedGit,
  branch: string,
  base: string,
  commit: string,
): Promise<NewDiff> {
  const compare = (...flags: string[]) => [
    ...['-c', `core.bigFileThreshold=${largestComparedBytes}`, 'diff-tree', '-r', '-M'],
    ...[...flags, base, commit],
  ];
  const [entries, { output, exitCode }] = await Promise.all([
    git.entries(compare('-z', '--raw', '--numstat')),
    git.run(compare('--patch'), { maxBytes: 16 * limits.diffBytes }),
  ]);
  const changes = readChanges(entries);
  const sections = `\n${output.toString()}`.split('\ndiff --git ').slice(1, exitCode === 0 ? undefined : -1);

  const listed = changes.slice(0, limits.diffFiles);
  const sizes = await sizesOf(
    git,
    listed.filter(({ isBinary }) => isBinary).flatMap(({ blobs }) => blobs),
  );
  let [room, at] = [limits.diffBytes, 0];
  const files = listed.filter(({ file }) => (room -= jsonBytes(file) + 32) > limits.diffBytes / 2);
  room = limits.diffBytes - jsonBytes(files.map(({ file }) => file));

  const patches = files.map(({ file, isBinary, blobs, sectionCount }) => {
    const own = sections.slice(at, (at += sectionCount));
    const isLarge = blobs.some((blob) => (sizes.get(blob) ?? 0) > largestComparedBytes);
    if (isBinary) file.omitted = isLarge ? 'too_large' : 'binary';
    else if (own.length < sectionCount) file.omitted = 'too_large';
    const patch = file.omitted ? '' : own.map(hunksOf).filter(Boolean).join('\n');
    return { file, patch, bytes: jsonBytes(patch) };
  });
  // The smallest first, so that a generated file does not crowd out those that somebody should read.
  for (const { file, patch, bytes } of patches.toSorted((a, b) => a.bytes - b.bytes)) {
    if (!patch) continue;
    if (bytes > limits.patchBytes || (room -= bytes) < 0) file.omitted = 'too_large';
    else file.patch = patch;
  }

  const total = (count: 'additions' | 'deletions') => changes.reduce((sum, { file }) => sum + file[count], 0);
  return {
    ...{ branch, base, commit, fileCount: changes.length },
    ...{ additions: total('additions'), deletions: total('deletions') },
    files: files.map(({ file }) => file),
  };
}

/** Git lists every file in the raw format, and then every file's counts in the same order. */
function readChanges(entries: string[]) {
  const changes = [];
  let at = 0;
  const name = () => clip(textOf(entries[at++] ?? ''), limits.pathLength);
  while (entries[at]?.startsWith(':')) {
    const [oldMode, mode, oldBlob = '', blob = '', [letter = ''] = ''] = (entries[at++] ?? '')
      .slice(1)
      .split(' ');
    const status = statuses[letter] ?? 'modified';
    const file: ChangedFile = {
      ...(status === 'renamed' && { oldPath: name() }),
      path: name(),
      status,
      ...(status !== 'deleted' && mode !== (status === 'added' ? '100644' : oldMode) && { mode }),
      additions: 0,
      deletions: 0,
    };
    // A file that became a link, or the reverse, is printed as removed and then as added.
    changes.push({ file, blobs: [oldBlob, blob], isBinary: false, sectionCount: letter === 'T' ? 2 : 1 });
  }
  for (const change of changes) {
    const [added, removed] = (entries[at] ?? '').split('\t');
    at += change.file.status === 'renamed' ? 3 : 1;
    change.isBinary = added === '-';
    Object.assign(change.file, { additions: Number(added) || 0, deletions: Number(removed) || 0 });
  }
  return changes;
}

/** The line that git quotes in a hunk's header is dropped. Git cuts it short, and half a secret would not be masked. */
function hunksOf(section: string): string {
  const start = section.indexOf('\n@@ ');
  return start < 0
    ? ''
    : section
        .slice(start)
        .replace(/(\n@@ [-+\d, ]+ @@)[^\n]*/g, '$1')
        .replace(/^\n|\n$/g, '');
}

async function sizesOf(git: SealedGit, blobs: string[]): Promise<Map<string, number>> {
  if (blobs.length === 0) return new Map();
  const lines = await git.text(['cat-file', '--batch-check=%(objectsize)'], {
    input: `${blobs.join('\n')}\n`,
  });
  return new Map(lines.split('\n').map((size, index) => [blobs[index] ?? '', Number(size) || 0]));
}
