import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect, vi } from 'vitest';
import { Masker } from '../../../../server/model/masker';
import { secretsIn } from '../../../../server/model/secrets';
import { test as base } from '../../../testing/fixtures';
import { Worktrees } from '../worktrees';

const identity = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((who) => [
    [`GIT_${who}_NAME`, 'Somebody'],
    [`GIT_${who}_EMAIL`, 'somebody@example.com'],
  ]),
);

/** Runs shell scripts in a folder, as a person or an agent would. */
export const shellIn = (cwd) => (script) => execaSync('sh', ['-ec', script], { cwd, env: identity }).stdout;

/** A repository with `a.txt`, `src/b.txt` and an ignore file, on the branch `main`. */
export function createRepository(path) {
  mkdirSync(path, { recursive: true });
  const sh = shellIn(path);
  sh(`git init -q -b main; mkdir src; printf 'one\\ntwo\\nthree\\n' > a.txt; echo b > src/b.txt; echo '*.log' > .gitignore
    git add -A; git commit -qm "Begin $PWD"`);
  return { path, sh };
}

export async function settled(box, task) {
  await expect.poll(async () => (await box.read(task)).state).toMatch(/done|blocked/);
  return box.read(task);
}

export const test = base.extend({
  async home({}, use) {
    const home = realpathSync(mkdtempSync(join(tmpdir(), 'signalbox-repository-')));
    for (const name of ['HOME', 'XDG_STATE_HOME', 'XDG_CONFIG_HOME']) vi.stubEnv(name, home);
    await use(home);
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  },
  repo: ({ home }, use) => use(createRepository(join(home, "the user's shop"))),

  /** A daemon in this process. It runs each task's payload as a script in its worktree, and answers with the output. */
  serve: ({ start, repo }, use) =>
    use(async ({ dir = repo.path, ...options } = {}) => {
      const worktrees = await Worktrees.open(dir, new Masker(secretsIn(process.env)), () => {});
      const places = [];
      const daemon = await start({
        store: worktrees.store,
        run: (attempt) =>
          worktrees.use(attempt, async (place) => {
            places.push(place);
            const script = `N=${attempt.task.attemptCount}; ${attempt.task.payload ?? ''}`;
            return { output: shellIn(place.cwd)(script) };
          }),
        ...options,
      });
      return { ...daemon, worktrees, places };
    }),

  /** Runs a script as a task, which one failure blocks. */
  run: ({ box }, use) =>
    use(async (payload, fields = {}) =>
      settled(box, await box.task({ payload, failureLimit: 1, ...fields })),
    ),
});
