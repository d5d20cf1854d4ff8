import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Attempt } from '../../../sdk/attempt';
import type { Client } from '../../../sdk/client';
import { messageOf } from '../../../sdk/errors';
import { pause } from '../../../sdk/pause';
import { kindOfId } from '../../../server/model/ids';
import { limits } from '../../../server/model/limits';
import type { Masker } from '../../../server/model/masker';
import { clip } from '../../../server/model/text';
import type { NewStore, WorkspaceFacts } from '../../../server/model/workspace';
import type { Say } from '../narrate';
import { Folder } from './folder';
import { BranchRecord } from './git/branch-record';
import { lock } from './git/lock';
import { namesOf, NeedsPerson, prepareBranch } from './git/prepare-branch';
import { readDiff } from './git/read-diff';
import { findRepository, type Repository } from './git/repository';
import { SealedGit, textOf } from './git/sealed-git';
import { Worktree } from './git/worktree';
import { idOfFolder, stateDirOf, stateHome } from './state-home';
import { changesBytes, withChanges } from './with-changes';
import type { Place, Work, Workspace } from './workspace';

const [longestLockWaitMs, tidyEveryMs] = [30_000, 30_000];
const isTaskId = (name: string) => kindOfId(name) === 'task';

/** File names are written as JSON, so that none can close the Markdown fence. */
const fenced = (names: string[]) => ['```json', JSON.stringify(names, null, 2), '```'].join('\n');

const leftBehind = (taskId: string) => `Keep what an interrupted attempt left\n\nSignalbox-Task: ${taskId}`;

/** A worktree and a branch for each task, in one repository. */
export class Worktrees implements Workspace {
  readonly store: NewStore;
  readonly folder: Folder;
  readonly #home: string;
  readonly #complaints = new Set<string>();

  static async open(dir: string, masker: Masker, say: Say): Promise<Worktrees> {
    // Set when the daemon is started from a hook. They would turn an agent's git on the user's own checkout.
    for (const name of ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_COMMON_DIR'])
      delete process.env[name];
    return new Worktrees(await findRepository(dir), masker, say);
  }

  private constructor(
    private readonly repository: Repository,
    private readonly masker: Masker,
    private readonly say: Say,
  ) {
    const { commonDir, path, isBare, project, prefix } = repository;
    const id = idOfFolder(join(commonDir, 'signalbox'));
    this.store = { id, kind: isBare ? 'bare' : 'checkout', path, project };
    this.#home = join(
      stateHome(),
      'worktrees',
      `${basename(path).replace(/[^\w-]/g, '_')}-${id.slice(0, 8)}`,
    );
    this.folder = new Folder(join(this.#home, '{taskId}', prefix));
  }

  async use(attempt: Attempt, work: Work): Promise<unknown> {
    const { task, abortSignal } = attempt;
    const unlock = await this.#lock(task.id, longestLockWaitMs, abortSignal);
    if (!unlock)
      return attempt.release({
        reason: `Its worktree is still held by an earlier attempt. Resume or end the daemon on this host that ran that.`,
      });
    try {
      const { place, base } = await this.#with(task.id, (worktree) => this.#begin(attempt, worktree));
      const [ending] = await Promise.allSettled([work(place)]);
      const result = ending.status === 'fulfilled' ? ending.value : undefined;
      const diff = await this.#with(task.id, (worktree) =>
        this.#end(attempt, worktree, base, Boolean(result)),
      );
      if (ending.status === 'rejected') throw ending.reason;
      return result && withChanges(result, diff);
    } catch (error) {
      if (error instanceof NeedsPerson) return attempt.block(error.message);
      throw error;
    } finally {
      unlock();
    }
  }

  async #begin(attempt: Attempt, worktree: Worktree): Promise<{ place: Place; base: string }> {
    const { id, task, client, feedback } = attempt;
    const { branch, record } = worktree;
    const notes = [
      `It is a git worktree of your own, on the branch ${branch}. Whatever you leave in it is committed for you, except ignored files. Stay on this branch, and push nothing.`,
    ];
    const note = (text: string) => (attempt.log(text), void notes.push(text));
    const confirm = (question: string) => {
      const asked = this.masker.mask(question);
      if (!feedback.some((given) => given.source === 'operator' && given.question === asked))
        throw new NeedsPerson(question);
    };

    const { keptAs } = await this.#save(worktree, leftBehind(task.id));
    if (keptAs)
      note(
        `Somebody moved the branch after an attempt was interrupted. What that left is kept as ${keptAs}.`,
      );
    const facts = await client.get<WorkspaceFacts>(`/attempts/${id}/workspace`);
    const { tip, base } = await prepareBranch(worktree, { ...facts, storeId: this.store.id, confirm, note });
    await client.post(`/attempts/${id}/workspace`, { branch });
    await worktree.checkOut(tip);

    const { conflicted } = record.facts;
    if (conflicted.length > 0)
      notes.push(
        'A merge has left conflicts in these files. Resolve them first:',
        fenced(conflicted.map(textOf)),
      );
    const submodules = (await worktree.submodules()).map(({ path }) => path);
    if (submodules.length > 0)
      notes.push(
        'These submodules start out empty, and no edit inside one is committed:',
        fenced(submodules),
      );

    const tree = await worktree.git.treeOf(tip);
    const hasChanged = () => this.#with(task.id, async (again) => (await again.read()) !== tree);
    const stateDir = stateDirOf(this.store.id, task.id, facts.startOvers);
    const wasStartedOver = facts.startOvers > 0;
    const cwd = this.folder.open(task.id);
    return { base, place: { cwd, stateDir, wasStartedOver, notes, hasChanged, reservedBytes: changesBytes } };
  }

  /** Commits what is there and reports the diff. For work that `succeeded`, it throws if the branch is not fit to use. */
  async #end(attempt: Attempt, worktree: Worktree, base: string, succeeded: boolean) {
    const { id, task, client } = attempt;
    const { git, branch, ref, record, folder } = worktree;
    const subject = clip(task.title.replace(/\s+/g, ' ').trim(), 200);
    const body = `${succeeded ? '' : 'This attempt did not finish the task.\n\n'}Signalbox-Task: ${task.id}\nSignalbox-Attempt: ${task.attemptCount}`;
    const { keptAs, wasRebasing } = await this.#save(worktree, `${subject}\n\n${body}`);
    if (keptAs)
      throw new Error(
        `Somebody moved or checked out the branch ${branch} during the attempt, so its work is kept as ${keptAs} instead. The next attempt goes on from the branch.`,
      );

    const diff = await readDiff(git, branch, base, (await git.commitOf(ref)) ?? base);
    await client.post(`/attempts/${id}/diff`, diff).catch((error: unknown) => {
      if (!attempt.abortSignal.aborted)
        attempt.log(`The diff could not be sent for review: ${messageOf(error)}`);
    });
    if (!succeeded) return diff;

    const { conflicted } = record.facts;
    if (!existsSync(folder))
      throw new Error('The attempt removed its own worktree. The next gets a new one, from the branch.');
    if (conflicted.length > 0)
      throw new Error(`Conflict markers are left in ${namesOf(conflicted)}. Resolve them.`);
    if (wasRebasing)
      throw new Error(
        'A rebase was left half done. It is ended, with the files as they were: see that no change is missing.',
      );
    if (!(await this.#remove(worktree)))
      attempt.log(`Files inside submodules are not on the branch, so ${folder} stays.`);
    return diff;
  }

  /** Starts the chores that go on for as long as the daemon runs. */
  maintain(client: Client, daemonId: string): void {
    const { path, skippedFilters } = this.repository;
    this.say(`Tasks start from the last commit of ${path}, in worktrees under ${this.#home}.`);
    if (skippedFilters.length > 0)
      this.say(
        `Git filters are not run (${skippedFilters.join(', ')}): files are checked out and committed as they are.`,
      );

    void (async () => {
      for (let isFirst = true; ; isFirst = false) {
        await this.tidy(client, daemonId, isFirst).catch(this.#complain);
        await pause(tidyEveryMs);
      }
    })();
  }

  /** Removes the worktrees of cancelled tasks. The first pass also commits whatever a killed daemon left. */
  async tidy(client: Client, daemonId: string, isFirst = false) {
    const taskIds = existsSync(this.#home) ? readdirSync(this.#home).filter(isTaskId) : [];
    for (let from = 0; from < taskIds.length; from += limits.batchItems) {
      const some = taskIds.slice(from, from + limits.batchItems);
      const finished = await client.post<{ taskIds: string[] }>(`/daemons/${daemonId}/finished-tasks`, {
        taskIds: some,
      });
      for (const taskId of isFirst ? some : finished.taskIds) {
        const unlock = await this.#lock(taskId, 0);
        if (!unlock) continue;
        await this.#with(taskId, async (worktree) => {
          await this.#save(worktree, leftBehind(taskId));
          if (finished.taskIds.includes(taskId)) await this.#remove(worktree);
        })
          .catch(this.#complain)
          .finally(unlock);
      }
    }
  }

  readonly #complain = (error: unknown) => {
    const line = `Cannot tidy the worktrees: ${messageOf(error)}`;
    if (!this.#complaints.has(line)) this.say(line);
    this.#complaints.add(line);
  };

  async #save(worktree: Worktree, message: string) {
    try {
      return await worktree.save(message);
    } catch (cause) {
      throw new Error(
        `Cannot commit what is in ${worktree.folder}, so it stays there. Mend this: ${messageOf(cause)}`,
        { cause },
      );
    }
  }

  /** Answers false for one that has to stay. One that cannot be removed is no reason to fail work that is done. */
  async #remove(worktree: Worktree): Promise<boolean> {
    if ((await worktree.submodules()).some(({ hasFiles }) => hasFiles)) return false;
    await worktree
      .remove()
      .catch((error: unknown) => this.say(`Cannot remove a worktree: ${messageOf(error)}`));
    return true;
  }

  #recordDir(taskId: string): string {
    return join(this.repository.commonDir, 'signalbox', taskId);
  }

  #lock(taskId: string, waitMs: number, signal?: AbortSignal) {
    if (!existsSync(this.repository.commonDir))
      throw new Error(
        `The repository ${this.repository.path} is gone. Put it back, or restart the daemon with its new place.`,
      );
    mkdirSync(this.#recordDir(taskId), { recursive: true });
    return lock(join(this.#recordDir(taskId), 'lock'), waitMs, signal);
  }

  #with<Result>(taskId: string, work: (worktree: Worktree) => Promise<Result>): Promise<Result> {
    return SealedGit.use(this.repository, (git) =>
      work(new Worktree(git, new BranchRecord(this.#recordDir(taskId)), taskId, join(this.#home, taskId))),
    );
  }
}
