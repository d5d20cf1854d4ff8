import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir, hostname } from 'node:os';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import which from 'which';
import { gitCommand } from '../../../../server/model/branches';
import { shellWords } from '../../../../server/model/shell';
import { CommandError } from '../../../command-error';

/** A repository as it was found when the daemon started. */
export interface Repository {
  /** The absolute path of git. */
  program: string;
  /** The top of the checkout, or the bare repository. */
  path: string;
  isBare: boolean;
  /** The folder within it that was named, or nothing. */
  prefix: string;
  /** Whose HEAD tasks start from. It differs from `commonDir` if the checkout is a worktree itself. */
  gitDir: string;
  commonDir: string;
  /** Its first commit, unless it is shallow. */
  project: string | null;
  /** The part of its config that says how it is stored. */
  format: string;
  /** `name=value` for each setting that our git runs with. */
  settings: string[];
  /** The filters that its user has set up and that our git does not run. */
  skippedFilters: string[];
}

/** The user's settings that say what a file or a commit looks like. None of them names a program. */
const carried =
  /^(user\.(name|email)|core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|excludesfile|sharedrepository))$/;

/** For `merge-tree --write-tree`. */
const oldestGit = '2.38';

/** Throws a line for the terminal unless tasks could run in this folder's repository. */
export async function findRepository(typed: string): Promise<Repository> {
  const dir = resolve(typed.replace(/^~(?=\/|$)/, homedir()));
  if (!typed || !statSync(dir, { throwIfNoEntry: false })?.isDirectory())
    throw new CommandError(`--repo ${typed} is not a folder. Give the folder of a git repository.`);
  const found = which.sync('git', { nothrow: true });
  if (!found)
    throw new CommandError(`--repo needs git, which is not on the PATH. Install git ${oldestGit} or newer.`);
  const program = resolve(found);
  // These only read, and run no hook or filter. With no protocol allowed, a partial clone runs no helper to fetch.
  const env = { LC_ALL: 'C', GIT_ALLOW_PROTOCOL: '' };
  const ask = (...args: string[]) => execa(program, args, { cwd: dir, reject: false, env });
  const parse = async (...args: string[]) => (await ask('rev-parse', ...args)).stdout;

  const [version = ''] = /\d+\.\d+/.exec((await ask('version')).stdout) ?? [];
  if (version.localeCompare(oldestGit, 'en', { numeric: true }) < 0)
    throw new CommandError(
      `--repo needs git ${oldestGit} or newer, and ${program} is ${version}. Install a newer one.`,
    );

  const { failed, stdout: gitDir, stderr } = await ask('rev-parse', '--absolute-git-dir');
  if (failed)
    throw new CommandError(
      stderr.includes('not a git repository')
        ? `${dir} is not a git repository. Give --repo one, or run: ${gitCommand(dir, 'init')}`
        : `Git cannot open ${dir}: ${stderr.replace(/^fatal: /, '')}`,
    );
  const isBare = (await parse('--is-bare-repository')) === 'true';
  const path = isBare ? gitDir : await parse('--show-toplevel');
  if (!path)
    throw new CommandError(`${dir} is git's own folder. Give --repo the checkout that it belongs to.`);
  if (!(await parse('--quiet', '--verify', 'HEAD^{commit}')))
    throw new CommandError(
      isBare
        ? `The HEAD of ${path} has no commit for tasks to start from. Push one to its branch, or point HEAD at another.`
        : `${path} has no commit for tasks to start from. Make one: ${gitCommand(path, 'add', '-A')} && ${gitCommand(path, 'commit', '--allow-empty', '-m', 'Begin')}`,
    );
  const prefix = isBare ? '' : await parse('--show-prefix');
  if (prefix && !(await parse('--quiet', '--verify', `HEAD:${prefix}`)))
    throw new CommandError(
      `${dir} is not a git repository, and the one around it, ${path}, has committed nothing of it. Commit it there, or run: ${gitCommand(dir, 'init')}`,
    );
  if (await parse('--quiet', '--verify', 'refs/heads/signalbox'))
    throw new CommandError(
      `The branch "signalbox" is in the way of tasks' branches, which are named signalbox/…. Rename it: ${gitCommand(path, 'branch', '-m', 'signalbox', 'signalbox-old')}`,
    );

  const commonDir = realpathSync(await parse('--path-format=absolute', '--git-common-dir'));
  const isShallow = existsSync(join(commonDir, 'shallow'));
  const project = isShallow
    ? null
    : (await ask('rev-list', '--max-parents=0', '--first-parent', 'HEAD', '--')).stdout;
  const config = new Map(
    (await ask('config', '--list', '-z')).stdout.split('\0').map((entry) => {
      const [name = '', ...value] = entry.split('\n');
      return [name, value.length > 0 ? value.join('\n') : 'true'];
    }),
  );
  return {
    program,
    path,
    isBare,
    prefix,
    gitDir,
    commonDir,
    project: project || null,
    ...configure(config, commonDir),
  };
}

function configure(config: Map<string, string>, commonDir: string) {
  const extensions = ['objectformat', 'refstorage'].flatMap((name) => {
    const value = config.get(`extensions.${name}`);
    return value && /^\w+$/.test(value) ? `${name} = ${value}\n` : [];
  });
  const filters = new Set(
    [...config.keys()].flatMap((name) => /^filter\.(.+)\.(clean|process)$/.exec(name)?.[1] ?? []),
  );
  // The one filter whose program we know, and so need not take from a config.
  const lfs = filters.has('lfs') && which.sync('git-lfs', { nothrow: true });
  if (lfs) filters.delete('lfs');
  return {
    format: `[core]\nrepositoryformatversion = 1\n[extensions]\n${extensions.join('')}`,
    skippedFilters: [...filters],
    settings: [
      'user.name=Signalbox',
      `user.email=signalbox@${hostname()}`,
      ...[...config].flatMap(([name, value]) => (carried.test(name) && value ? `${name}=${value}` : [])),
      ...['core.hooksPath=/dev/null', 'core.attributesFile=/dev/null', 'core.logAllRefUpdates=true'],
      // An edit is committed as it is, whatever its line ends.
      'core.safecrlf=false',
      ...(lfs
        ? [
            `filter.lfs.process=${shellWords([resolve(lfs), 'filter-process'])}`,
            'filter.lfs.required=true',
            `lfs.storage=${resolve(commonDir, config.get('lfs.storage') ?? 'lfs')}`,
            // Nothing is downloaded: a file that the repository lacks stays a pointer.
            'lfs.url=file:///dev/null',
            'lfs.skipdownloaderrors=true',
          ]
        : []),
    ],
  };
}
