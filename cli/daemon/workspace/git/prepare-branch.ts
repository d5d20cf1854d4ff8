import { hostname } from 'node:os';
import { describeStore, discardedRef, gitCommand } from '../../../../server/model/branches';
import { clip } from '../../../../server/model/text';
import type { Store, WorkspaceFacts } from '../../../../server/model/workspace';
import { type SealedGit, textOf } from './sealed-git';
import type { Worktree } from './worktree';

/** Something that only a person can settle. It blocks the task with its message as the question. */
export class NeedsPerson extends Error {}

export interface Preparation extends WorkspaceFacts {
  storeId: string;
  /** Throws `NeedsPerson`, unless a person has unblocked the task from this very question. */
  confirm: (question: string) => void;
  /** Tells the attempt. */
  note: (text: string) => void;
}

/** "a, b and 3 more" */
export function namesOf(names: string[]): string {
  const shown = names.slice(0, 5).map((name) => clip(textOf(name), 100));
  return `${shown.join(', ')}${names.length > 5 ? ` and ${names.length - 5} more` : ''}`;
}

/** Makes the task's branch what its next attempt starts from, and answers with its commit and its base. */
export async function prepareBranch(
  worktree: Worktree,
  task: Preparation,
): Promise<{ tip: string; base: string }> {
  const { git, record, ref, branch } = worktree;
  const elsewhere = await worktree.checkedOutElsewhere();
  if (elsewhere)
    throw new NeedsPerson(
      `The task's branch ${branch} is checked out in ${elsewhere} on ${hostname()}, which its commits would disturb. Switch to another branch there, then unblock it.`,
    );
  const move = async (to: string, from: string | undefined) => {
    if (to !== from && !(await git.moveRef(ref, to, from)))
      throw new Error(
        `Somebody moved the branch ${branch} just as the attempt began. The next goes on from there.`,
      );
  };

  const head = await git.commitOf('HEAD', { gitDir: git.repository.gitDir });
  if (!head)
    throw new NeedsPerson(
      `The HEAD of ${git.repository.path} has no commit. Check out a branch that has, then unblock the task.`,
    );
  let tip = await git.commitOf(ref);
  if (task.startOvers > record.facts.startOvers) {
    const { startOvers } = record.facts;
    // A branch that was fetched has no record. If it has been worked on since, this was carried out where it came from.
    const base =
      record.facts.base ?? (tip && !task.earlier?.commit && (await git.text(['merge-base', tip, head])));
    if (tip && base) {
      await keepDiscarded(git, discardedRef(worktree.taskId, startOvers + 1), tip, base);
      await worktree.remove();
      await move(base, tip);
      tip = base;
    }
    record.change({ startOvers: task.startOvers, conflicted: record.facts.conflictedInBase });
  }
  await checkOwnWork(worktree, task, tip, head);

  const dependencies = await findDependencies(git, task, head);
  const merged = dependencies.map(({ commit }) => commit);
  const { root = head, base: oldBase } = tip ? await knownStart(worktree, task, tip, head, merged) : {};
  if (tip && oldBase && merged.join() === record.facts.merged.join()) return { tip, base: oldBase };

  const conflicted: string[] = [];
  const merge = async (ours: Side, theirs: Side) => {
    const { commit, conflicts } = await mergeCommits(git, ours, theirs);
    if (conflicts.length > 0) {
      task.confirm(
        `There is a merge conflict in ${namesOf(conflicts)}, between ${theirs.name} and ${ours.name}. Unblock the task to have it resolve that itself, or first resolve it on those branches in ${git.repository.path} on ${hostname()}.`,
      );
      conflicted.push(...conflicts);
    }
    return commit;
  };
  let base = root;
  for (const [index, dependency] of dependencies.entries()) {
    const earlier = dependencies.slice(Math.max(0, index - 3), index).map(({ name }) => name);
    const name =
      index === 0 ? "the repository's HEAD" : `${earlier.join(', ')}${index > 3 ? ' and others' : ''}`;
    base = await merge({ commit: base, name }, dependency);
  }
  const conflictedInBase = [...conflicted];
  let next = base;
  if (tip && oldBase && tip !== oldBase) {
    // As a child of the old base, it also takes out what a dependency has discarded since.
    base = await git.commit(
      await git.treeOf(base),
      [...new Set([oldBase, base])],
      'Bring dependencies up to date',
    );
    next = await merge(
      { commit: tip, name: `the task's own branch ${branch}` },
      { commit: base, name: 'the new work of its dependencies' },
    );
    task.note('Its dependencies have changed since the last attempt, and their new work has been merged in.');
  }
  record.change({ conflicted: [...record.facts.conflicted, ...conflicted] });
  await move(next, tip);
  record.change({ root, base, merged, conflictedInBase });
  return { tip: next, base };
}

/** After a kill half way the ref is there already, and the branch may be at its base. */
async function keepDiscarded(git: SealedGit, ref: string, tip: string, base: string): Promise<void> {
  if (!(await git.moveRef(ref, tip, undefined)) && tip !== base)
    await git.moveRef(`${ref}-${tip.slice(0, 12)}`, tip, undefined);
}

/** For a branch that a person has fetched from another repository, the server knows the base. */
async function knownStart(
  { git, record }: Worktree,
  { earlier }: Preparation,
  tip: string,
  head: string,
  merged: string[],
) {
  if (!record.facts.base) {
    const isKnown = earlier?.base && (await git.contains(tip, earlier.base));
    const base = (isKnown && earlier.base) || (await git.text(['merge-base', tip, head]));
    record.change({ root: base, base, merged: isKnown ? merged : [] });
  }
  return record.facts;
}

async function checkOwnWork(
  { git, branch }: Worktree,
  task: Preparation,
  tip: string | undefined,
  head: string,
) {
  const { earlier, storeId } = task;
  if (!earlier?.commit || earlier.commit === earlier.base) return;
  // A person may rewrite the branch where it is, and may delete it once it is merged.
  if ((tip && earlier.store.id === storeId) || (await git.contains(tip ?? head, earlier.commit))) return;
  const fault = tip ? 'lacks its latest work in' : 'is missing from';
  task.confirm(
    `The task's branch ${branch} ${fault} ${git.repository.path} on ${hostname()}. ${await howToGet(git, branch, earlier.commit, earlier.store, storeId)}`,
  );
  task.note('The work of earlier attempts is not here, and a person has chosen to go on without it.');
}

interface Side {
  commit: string;
  name: string;
}

async function findDependencies(git: SealedGit, task: Preparation, head: string): Promise<Side[]> {
  const found: Side[] = [];
  const { path, project } = git.repository;
  for (const { id, title, branch, base, commit, store } of task.dependencies) {
    const name = `the branch ${branch} of "${clip(title, 80)}"`;
    const tip = await git.commitOf(`refs/heads/${branch}`);
    if (tip) found.push({ commit: tip, name });
    else if (commit && (await git.contains(head, commit))) found.push({ commit, name });
    else if (store.id !== task.storeId && project && store.project && store.project !== project)
      task.note(`The changes of ${id} are to another repository, and are not here.`);
    else if (!base || commit !== base || !(await git.contains(head, base))) {
      task.confirm(
        `The task needs ${name}, which is missing from ${path} on ${hostname()}. ${await howToGet(git, branch, commit, store, task.storeId)}`,
      );
      task.note(`The branch of ${id} is missing, and a person has chosen to go on without it.`);
    }
  }
  return found;
}

async function howToGet(
  git: SealedGit,
  branch: string,
  commit: string | null,
  store: Store,
  storeId: string,
) {
  const { path } = git.repository;
  const otherwise = 'Unblocking the task as it is goes on without that work.';
  if (store.id !== storeId) {
    const from = store.host === hostname() ? store.path : `${store.host}:${store.path}`;
    const fetch = gitCommand(path, 'fetch', '--', from, `${branch}:${branch}`);
    return `It is in ${describeStore(store)}. ${otherwise} To keep it, first run: ${fetch}`;
  }
  return commit && (await git.commitOf(commit))
    ? `${otherwise} To keep it, first run: ${gitCommand(path, 'branch', branch, commit)}`
    : `Restore it from a backup or a clone. ${otherwise}`;
}

/** Merges without a worktree. Where there is a conflict, the commit has its markers. */
async function mergeCommits(git: SealedGit, ours: Side, theirs: Side) {
  if (await git.contains(ours.commit, theirs.commit)) return { commit: ours.commit, conflicts: [] };
  if (await git.contains(theirs.commit, ours.commit)) return { commit: theirs.commit, conflicts: [] };
  const parents = [ours.commit, theirs.commit];
  if (!(await git.text(['merge-base', ...parents], { answers: [1] })))
    throw new NeedsPerson(
      `There is no common history of ${theirs.name} and ${ours.name} in ${git.repository.path} on ${hostname()}. Check out the branch that the work began on, or fetch more history if the clone is shallow, then unblock the task.`,
    );
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ...parents];
  const [tree = '', ...conflicts] = await git.entries(args, { answers: [1] });
  return { commit: await git.commit(tree, parents, `Merge ${theirs.name}`), conflicts };
}
