import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import which from 'which';
import type { Client } from '../../../sdk';
import { packageRoot } from '../../../server/platform/package-root';
import { warn } from '../../terminal';
import { check, files, task } from './shop';

/** However the demo ends, its channel to the daemon closes. */
const leaveWithTheDemo = 'data:text/javascript,process.on("disconnect", () => process.exit())';

/** Runs a real `signalbox daemon --agent` on a new repository in `folder`, and resolves once that has stopped. */
export async function playCoding(admin: Client, folder: string, abortSignal: AbortSignal): Promise<void> {
  if (!which.sync('git', { nothrow: true }))
    return warn("The demo's coding agent needs git, which is not on the PATH. The rest of the demo goes on.");
  // Neither the user's settings for git nor their secrets have a part in it.
  const env = { PATH: `${dirname(process.execPath)}:${process.env.PATH}`, HOME: folder, TMPDIR: folder };
  const run = execa({ env, extendEnv: false, cwd: folder, cancelSignal: abortSignal });

  const repository = join(folder, 'shop');
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(repository, path)), { recursive: true });
    writeFileSync(join(repository, path), text);
  }
  const author = ['-c', 'user.name=Demo', '-c', 'user.email=demo@example.com'];
  for (const words of [
    ['init', '--initial-branch=main'],
    ['add', '.'],
    [...author, 'commit', '-m', 'Sell notebooks'],
  ])
    await run`git -C ${repository} ${words}`;

  const { token } = await admin.tokens.create({ name: 'demo coding agent', role: 'daemon' });
  await admin.briefs.create({ ...task, tasks: [{ title: task.title, queue: 'shop', retryDelayMs: 1000 }] });
  // Unconfined, so that the demo runs on any system. The agent is our own script.
  const flags = [
    '--queue',
    'shop',
    '--name',
    'shop-coder',
    '--repo',
    repository,
    '--check',
    check,
    '--unconfined',
  ];
  const agent = ['--agent', 'acp', '--', process.execPath, join(packageRoot, 'dist/demo-agent.js')];
  const daemon = run({
    env: { ...env, SIGNALBOX_URL: admin.url, SIGNALBOX_TOKEN: token },
    ipc: true,
    stdout: 'ignore',
    // An interrupt at the terminal is for the demo, which then ends this.
    detached: true,
  });
  // Like any supervisor, it starts the daemon again when that exits, so that "drain and restart" works.
  while (!abortSignal.aborted)
    await daemon`${process.execPath} --import ${leaveWithTheDemo} ${join(packageRoot, 'bin/signalbox.js')} daemon ${flags} --grace 1s ${agent}`;
}
