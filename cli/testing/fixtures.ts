import { execa } from 'execa';
import { test as base } from '../../sdk/testing/fixtures';
import { createSandbox, root } from './processes';

let built;

export const test = base.extend({
  /** Starts real processes, and ends them after the test. */
  async sandbox({}, use) {
    // Does nothing after `npm test`'s own build. A lone `vitest` would otherwise run stale code.
    await (built ??= execa(process.execPath, ['scripts/build.js', '--server'], { cwd: root }));
    const sandbox = createSandbox();
    await use(sandbox);
    await sandbox.close();
  },
  /** The command line as real processes, pointed at the `box` as its admin. */
  cli: ({ sandbox, box }, use) => use(sandbox.against(box.url, box.adminToken)),
});
