import { join } from 'node:path';
import { bytesOf, type GitOptions, type SealedGit } from './sealed-git';

/**
 * Brings our own index up to date with a worktree, and answers with its tree. `git add` would not do: it runs git
 * inside each submodule, with a config that the agent can write, and it would keep nothing of a nested repository.
 */
export async function readFiles(
  git: SealedGit,
  ours: GitOptions,
  gitDir: string | undefined,
): Promise<string> {
  const update = async (names: string[], ...flags: string[]) => {
    const input = bytesOf(names.map((name) => `${name}\0`).join(''));
    if (names.length > 0) await git.run(['update-index', '-z', ...flags], { ...ours, input });
  };
  const add = (names: string[]) => update(names, '--add', '--remove', '--replace', '--stdin');
  const changed = (filter: string) =>
    git.entries(
      ['diff-files', '-z', '--name-only', '--ignore-submodules=dirty', `--diff-filter=${filter}`],
      ours,
    );

  await update(await changed('D'), '--force-remove', '--stdin');
  await add(await changed('d'));

  // Git looks inside a nested repository once the index has a file there, so each gets one for the moment.
  const placeholders = new Set<string>();
  for (;;) {
    const others = await git.entries(['ls-files', '-z', '--others', '--exclude-standard'], ours);
    await add(others.filter((name) => !name.endsWith('/')));
    const nested = others.flatMap((name) => (name.endsWith('/') ? `${name}.signalbox-placeholder` : []));
    if (nested.every((name) => placeholders.has(name))) break;
    const empty = await git.text(['hash-object', '-w', '--stdin']);
    await update(
      nested.map((name) => `100644 ${empty}\t${name}`),
      '--index-info',
    );
    for (const name of nested) placeholders.add(name);
  }
  await update([...placeholders], '--force-remove', '--stdin');

  // What the agent added on purpose although it is ignored. Its index may be in any state, so this may fail.
  if (gitDir)
    await git
      .entries(['ls-files', '-z', '--cached', '--ignored', '--exclude-standard'], {
        ...ours,
        index: join(gitDir, 'index'),
      })
      .then(add)
      .catch(() => {});
  return git.text(['write-tree'], ours);
}
