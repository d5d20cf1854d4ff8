import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { execa } from 'execa';
import { createScratch, removeScratch } from '../scratch';
import type { Repository } from './repository';

export interface GitOptions {
  input?: string | Buffer;
  /** The git folder of one worktree, whose HEAD it then sees. */
  gitDir?: string;
  workTree?: string;
  index?: string;
  /** Exit codes that are an answer, and not a fault. */
  answers?: number[];
  /** It is stopped after this much output, and what came is returned. */
  maxBytes?: number;
}

/** What git shares with the repository. All that could name a program to run is left out: config, hooks, attributes. */
const shared = ['objects', 'refs', 'logs', 'packed-refs', 'reftable', 'shallow', 'info/exclude'];

const longestRunMs = 15 * 60_000;

/**
 * Git on a repository's objects and refs, with a configuration of our own. The daemon is not confined, and an agent
 * can write the repository's config and hooks and the user's, so none of those is read. Ours is in a scratch folder,
 * which commands cannot see.
 */
export class SealedGit {
  static async use<Result>(
    repository: Repository,
    work: (git: SealedGit) => Promise<Result>,
  ): Promise<Result> {
    const dir = createScratch();
    try {
      mkdirSync(join(dir, 'info'));
      mkdirSync(join(repository.commonDir, 'logs'), { recursive: true });
      for (const name of shared) symlinkSync(join(repository.commonDir, name), join(dir, name));
      writeFileSync(join(dir, 'HEAD'), 'ref: refs/heads/.invalid\n');
      writeFileSync(join(dir, 'config'), repository.format);
      return await work(new SealedGit(repository, dir));
    } finally {
      removeScratch(dir);
    }
  }

  private constructor(
    readonly repository: Repository,
    private readonly dir: string,
  ) {}

  async run(args: string[], options: GitOptions = {}): Promise<{ output: Buffer; exitCode: number }> {
    const { input = '', gitDir = this.dir, workTree, index, answers = [], maxBytes } = options;
    const { program, settings } = this.repository;
    const { PATH = '', HOME, XDG_CONFIG_HOME } = process.env;
    const result = await execa(program, [...settings.flatMap((setting) => ['-c', setting]), ...args], {
      cwd: workTree ?? this.dir,
      extendEnv: false,
      env: {
        // A relative entry would find programs in the worktree.
        PATH: [dirname(program), ...PATH.split(':').filter(isAbsolute)].join(':'),
        HOME,
        XDG_CONFIG_HOME,
        LC_ALL: 'C',
        GIT_CONFIG_NOSYSTEM: '1',
        GIT_CONFIG_GLOBAL: '/dev/null',
        GIT_ATTR_NOSYSTEM: '1',
        GIT_ALLOW_PROTOCOL: '',
        GIT_DIR: gitDir,
        GIT_COMMON_DIR: this.dir,
        GIT_WORK_TREE: workTree ?? this.dir,
        GIT_INDEX_FILE: index ?? join(this.dir, 'index'),
      },
      input,
      encoding: 'buffer',
      stripFinalNewline: false,
      maxBuffer: maxBytes ?? 2 ** 29,
      timeout: longestRunMs,
      // A Ctrl-C or a kill of the daemon's group must not leave a ref locked.
      detached: true,
      reject: false,
    });
    const { exitCode = -1, stdout, stderr, isMaxBuffer, shortMessage } = result;
    if (exitCode === 0 || answers.includes(exitCode) || (maxBytes && isMaxBuffer))
      return { output: Buffer.from(stdout), exitCode };
    const said = Buffer.from(stderr ?? '')
      .toString()
      .trim()
      .split('\n')
      .slice(0, 3)
      .join(' ');
    throw new Error(`git ${args[0]} failed: ${said || shortMessage}`);
  }

  async text(args: string[], options?: GitOptions): Promise<string> {
    return (await this.run(args, options)).output.toString().trim();
  }

  /** Output that ends each entry with NUL. A name need not be UTF-8, so each byte becomes one character. */
  async entries(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.run(args, options)).output.toString('latin1').split('\0').slice(0, -1);
  }

  /** The id of the commit that a name stands for, if there is one. */
  async commitOf(name: string, options?: GitOptions): Promise<string | undefined> {
    const args = ['rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{commit}`];
    return (await this.text(args, { ...options, answers: [1] })) || undefined;
  }

  treeOf(commit: string): Promise<string> {
    return this.text(['rev-parse', '--verify', '--end-of-options', `${commit}^{tree}`]);
  }

  /** False too if the repository lacks the `ancestor`. */
  async contains(commit: string, ancestor: string): Promise<boolean> {
    if (commit === ancestor) return true;
    const args = ['merge-base', '--is-ancestor', '--end-of-options', ancestor, commit];
    return (await this.run(args, { answers: [1, 128] })).exitCode === 0;
  }

  commit(tree: string, parents: string[], message: string): Promise<string> {
    const args = ['commit-tree', ...parents.flatMap((parent) => ['-p', parent]), tree];
    return this.text(args, { input: `${message}\n` });
  }

  /** Compare-and-swap. With no `from`, the ref must not exist. It answers whether the ref is now at `to`. */
  async moveRef(ref: string, to: string, from: string | undefined): Promise<boolean> {
    try {
      await this.run(['update-ref', '--no-deref', '-m', 'signalbox', ref, to, from ?? '']);
      return true;
    } catch (error) {
      const now = await this.commitOf(ref);
      if (now === from) throw error;
      return now === to;
    }
  }
}

/** Between a name as `entries` gives it, and its bytes or its text. */
export const bytesOf = (name: string) => Buffer.from(name, 'latin1');
export const textOf = (name: string) => bytesOf(name).toString();
