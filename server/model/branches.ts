import { shellWords } from './shell';

export const branchOf = (taskId: string) => `signalbox/${taskId}`;

/** What keeps the work that a task's nth start over discarded. */
export const discardedRef = (taskId: string, startOver: number) =>
  `refs/signalbox/discarded/${taskId}/${startOver}`;

/** "/srv/shop on build-1" */
export const describeStore = ({ path, host }: { path: string; host: string | null }) =>
  `${path} on ${host ?? 'an unnamed host'}`;

export const gitCommand = (repository: string, ...words: string[]) =>
  shellWords(['git', '-C', repository, ...words]);

export const mergeCommand = ({ kind, path }: { kind: string; path: string }, branch: string) =>
  kind === 'bare'
    ? shellWords(['git', 'pull', '--no-rebase', '--', path, branch])
    : gitCommand(path, 'merge', branch);
