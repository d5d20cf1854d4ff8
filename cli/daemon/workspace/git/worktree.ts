import * as fs from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { branchOf } from '../../../../server/model/branches';
import { kindOfId } from '../../../../server/model/ids';
import type { BranchRecord } from './branch-record';
import { readFiles } from './read-files';
import { bytesOf, type SealedGit, textOf } from './sealed-git';

const isFolder = (path: string) => fs.lstatSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
const removeAll = (path: string) => rm(path, { recursive: true, force: true, maxRetries: 2 });

export interface Saved {
  /** Set if somebody else had moved or taken the branch: the ref that holds the files instead. */
  keptAs?: string;
  wasRebasing?: boolean;
}

/** One task's worktree, for the holder of its lock. Nothing in the worktree, or in its git folder, is trusted. */
export class Worktree {
  readonly branch: string;
  readonly ref: string;
  readonly #gitDir: string;
  /** An index of our own, since the agent's may be locked, half merged or told to overlook a file. */
  readonly #ours: { workTree: string; index: string };

  constructor(
    readonly git: SealedGit,
    readonly record: BranchRecord,
    readonly taskId: string,
    readonly folder: string,
  ) {
    this.branch = branchOf(taskId);
    this.ref = `refs/heads/${this.branch}`;
    this.#gitDir = join(git.repository.commonDir, 'worktrees', taskId);
    this.#ours = { workTree: folder, index: join(record.dir, 'index') };
  }

  /** The commit that the files were last the same as, if they are all there. */
  get #synced(): string | undefined {
    const { checkout } = this.record.facts;
    return checkout?.folder === this.folder && isFolder(this.folder) ? checkout.commit : undefined;
  }

  /** Makes the files those of this commit. Ignored files stay, and all else must have been saved. */
  async checkOut(commit: string): Promise<void> {
    if (this.#synced !== commit) {
      if (!this.#synced) await this.remove();
      this.record.change({ checkout: undefined });
      fs.mkdirSync(this.folder, { recursive: true });
      await this.git.run(['read-tree', '--reset', '-u', commit], this.#ours);
      this.record.change({ checkout: { folder: this.folder, commit } });
    }
    await this.#register();
  }

  /** The tree of the files as they are. */
  read(): Promise<string> {
    fs.rmSync(`${this.#ours.index}.lock`, { force: true });
    return readFiles(this.git, this.#ours, this.#gitDir);
  }

  /** Commits the files on the branch, after any commits that were made here, wherever HEAD was left. */
  async save(message: string): Promise<Saved> {
    const { git, ref, record } = this;
    const synced = this.#synced;
    if (!synced) return {};
    // Left by a git that was killed with its attempt. Where refs are in a reftable, not even its folder exists.
    const refLock = join(git.repository.commonDir, `${ref}.lock`);
    if (fs.existsSync(refLock)) fs.rmSync(refLock);

    const theirs = { gitDir: this.#gitDir, index: join(this.#gitDir, 'index') };
    const [tree, tip, head, merging, unmerged] = await Promise.all([
      this.read(),
      git.commitOf(ref),
      git.commitOf('HEAD', theirs).catch(() => undefined),
      fs.existsSync(join(this.#gitDir, 'MERGE_HEAD'))
        ? git.commitOf('MERGE_HEAD', theirs).catch(() => undefined)
        : undefined,
      git.entries(['ls-files', '-z', '--unmerged'], theirs).catch(() => []),
    ]);
    const wasRebasing = ['rebase-merge', 'rebase-apply'].some((name) => isFolder(join(this.#gitDir, name)));
    const conflicted = [...record.facts.conflicted, ...unmerged.map((entry) => entry.replace(/^.*?\t/, ''))];
    record.change({ conflicted: [...new Set(conflicted)].filter((name) => this.#hasMarkers(name)) });

    const visited = () => git.text(['rev-list', '--walk-reflogs', 'HEAD', '--'], theirs).catch(() => '');
    const isOurs = !tip || tip === synced || (await visited()).includes(tip);
    const parents = await this.#independent([synced, ...(isOurs ? [tip, head] : []), merging]);
    const [first = synced] = parents;
    const isCommitted = parents.length === 1 && (await git.treeOf(first)) === tree;
    if (isCommitted && first === synced && tip) return { wasRebasing };
    // As after a kill between moving the branch and recording that.
    const isOnBranch = tip && !isOurs && (await git.treeOf(tip)) === tree;
    const commit = isOnBranch ? tip : isCommitted ? first : await git.commit(tree, parents, message);

    const mayMove = isOurs && !(await this.checkedOutElsewhere());
    const isKept = commit === tip || (mayMove && (await git.moveRef(ref, commit, tip)));
    const keptAs = isKept ? undefined : `refs/signalbox/late/${this.taskId}/${commit.slice(0, 12)}`;
    if (keptAs) await git.moveRef(keptAs, commit, undefined);
    record.change({ checkout: { folder: this.folder, commit } });
    await this.#register();
    return { keptAs, wasRebasing };
  }

  /** Another checkout that has the branch. Moving the branch would change what is staged there. */
  async checkedOutElsewhere(): Promise<string | undefined> {
    const { commonDir, isBare } = this.git.repository;
    const linked = isFolder(dirname(this.#gitDir)) ? fs.readdirSync(dirname(this.#gitDir)) : [];
    const users = linked
      .filter((name) => kindOfId(name) !== 'task')
      .map((name) => join(commonDir, 'worktrees', name));
    for (const gitDir of isBare ? users : [commonDir, ...users]) {
      if ((await this.git.text(['symbolic-ref', 'HEAD'], { gitDir }).catch(() => '')) !== this.ref) continue;
      return dirname(gitDir === commonDir ? gitDir : fs.readFileSync(join(gitDir, 'gitdir'), 'utf8').trim());
    }
    return undefined;
  }

  /** Each submodule, and whether it has files. No commit of the branch holds those. */
  async submodules(): Promise<{ path: string; hasFiles: boolean }[]> {
    const entries = await this.git.entries(['ls-files', '-z', '--stage'], { index: this.#ours.index });
    return entries.flatMap((entry) => {
      if (!entry.startsWith('160000 ')) return [];
      const path = textOf(entry.replace(/^.*?\t/, ''));
      const folder = join(this.folder, path);
      return { path, hasFiles: isFolder(folder) && fs.readdirSync(folder).length > 0 };
    });
  }

  /** Removes it, or moves it aside if it may hold files that no commit has. */
  async remove(): Promise<void> {
    const isPrecious =
      isFolder(this.folder) && (!this.#synced || (await this.submodules()).some(({ hasFiles }) => hasFiles));
    this.record.change({ checkout: undefined });
    const aside = `${this.folder}.${isPrecious ? `kept-${Date.now()}` : 'removed'}`;
    await removeAll(aside);
    if (isFolder(this.folder)) fs.renameSync(this.folder, aside);
    const gitDir = await this.#unregister();
    if (isPrecious && isFolder(join(gitDir, 'modules')))
      fs.cpSync(gitDir, `${aside}.git`, { recursive: true });
    const { index } = this.#ours;
    for (const path of [this.folder, gitDir, index, `${index}.lock`, `${this.folder}.removed`])
      await removeAll(path);
  }

  /**
   * Gives the worktree a new git folder, on the branch and in the middle of nothing. It is laid out as
   * gitrepository-layout(5) says and renamed into place, since `git worktree add` fails when it sees another half made.
   */
  async #register(): Promise<void> {
    const [gitDir, fresh] = [this.#gitDir, join(this.record.dir, 'new', basename(this.#gitDir))];
    await removeAll(fresh);
    for (const name of ['refs', 'reftable']) fs.mkdirSync(join(fresh, name), { recursive: true });
    fs.writeFileSync(join(fresh, 'HEAD'), `ref: ${this.ref}\n`);
    fs.writeFileSync(join(fresh, 'commondir'), '../..\n');
    fs.writeFileSync(join(fresh, 'gitdir'), `${this.folder}/.git\n`);
    // Git goes by an index's own time to tell which files it has to read again.
    fs.cpSync(this.#ours.index, join(fresh, 'index'), { preserveTimestamps: true });

    const old = await this.#unregister();
    fs.mkdirSync(dirname(gitDir), { recursive: true });
    fs.renameSync(fresh, gitDir);
    if (isFolder(join(old, 'modules'))) fs.renameSync(join(old, 'modules'), join(gitDir, 'modules'));
    await Promise.all([removeAll(old), removeAll(join(this.folder, '.git'))]);
    fs.writeFileSync(join(this.folder, '.git'), `gitdir: ${gitDir}\n`);
    // This begins its reflog, which tells the commits that are made here from those of others.
    await this.git.run(['symbolic-ref', '-m', 'signalbox', 'HEAD', this.ref], { gitDir });
  }

  /** Moves the git folder out of git's sight in one step, and answers with where to. */
  async #unregister(): Promise<string> {
    const old = join(this.record.dir, 'old');
    await removeAll(old);
    if (fs.lstatSync(this.#gitDir, { throwIfNoEntry: false })) fs.renameSync(this.#gitDir, old);
    return old;
  }

  /** Those that no other of them contains, in their order. */
  async #independent(commits: (string | undefined)[]): Promise<string[]> {
    const unique = [...new Set(commits.flatMap((commit) => commit ?? []))];
    const kept = unique.length > 1 ? await this.git.text(['merge-base', '--independent', ...unique]) : unique;
    return unique.filter((commit) => kept.includes(commit));
  }

  #hasMarkers(name: string): boolean {
    const path = Buffer.concat([Buffer.from(`${this.folder}/`), bytesOf(name)]);
    const isFile = fs.existsSync(path) && fs.lstatSync(path).isFile();
    return isFile && /^<{7} [^]*^>{7} /m.test(fs.readFileSync(path, 'latin1'));
  }
}
