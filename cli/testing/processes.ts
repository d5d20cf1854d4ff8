// Real processes of the built `bin/signalbox.js`. Nothing here needs a test runner, so that Vitest and
// Playwright can both use it.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { withBlankDatabase } from '../../server/testing/blank-database';
import { createClient } from '../../server/testing/client';
import { createMoves } from '../../server/testing/moves';
import { tryNamespaces } from '../daemon/runner/namespaces';

export const root = fileURLToPath(new URL('../..', import.meta.url));
const [bin, shortLived] = [join(root, 'bin/signalbox.js'), join(root, 'cli/testing/short-lived.js')];

/** Where namespaces are forbidden, the tests' daemons run unconfined, and those of confinement are skipped. */
export const canConfine = 'confine' in tryNamespaces();

const inherited = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(SIGNALBOX_|DATABASE_URL$|PORT$|npm_|FORCE_COLOR)/.test(name),
  ),
);

/**
 * Starts processes in a home folder of their own. `close` ends those that are left, and removes it.
 * `script` is one that stands in for the command.
 */
export function createSandbox(script = undefined) {
  const home = mkdtempSync(join(tmpdir(), 'signalbox-test-'));
  const started = [];

  /** Starts any program. `exited` resolves with `{exitCode, stdout, stderr}`, however it ends. */
  function spawn(program, args, { env, input, cwd = home } = {}) {
    const child = execa(program, args, {
      cwd,
      env: { ...inherited, HOME: home, TMPDIR: home, ...env },
      extendEnv: false,
      reject: false,
      forceKillAfterDelay: false,
      ...(input === undefined ? { stdin: 'ignore' } : { input }),
    });
    let output = '';
    let ended = false;
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
    const exited = Promise.resolve(child).finally(() => (ended = true));

    const running = {
      pid: child.pid,
      exited,
      /** Standard output and standard error so far. */
      output: () => output,
      /** The first match in its output, once there is one. */
      async printed(pattern) {
        while (!pattern.test(output)) {
          if (ended) throw new Error(`It ended without printing ${pattern}:\n${output}`);
          await new Promise((resolve) => setTimeout(resolve, 20));
        }
        return pattern.exec(output);
      },
      kill(signal = 'SIGTERM') {
        child.kill(signal);
        return exited;
      },
    };
    started.push(running);
    return running;
  }

  /** `within` is a command that runs another, in the surroundings that the test needs. */
  function start(args, { within, ...options } = {}) {
    const flags = args[0] === 'daemon' && !canConfine && !within ? ['--unconfined'] : [];
    const [program, ...rest] = [
      ...(within ?? []),
      process.execPath,
      script ?? (['serve', 'restore'].includes(args[0]) ? shortLived : bin),
      ...args.toSpliced(1, 0, ...flags),
    ];
    return spawn(program, rest, options);
  }

  /** The commands, pointed at one server. */
  function against(url, token) {
    const env = { SIGNALBOX_URL: url, SIGNALBOX_TOKEN: token };
    const pointed = (options) => ({ ...options, env: { ...env, ...options?.env } });
    return {
      env,
      start: (args, options) => start(args, pointed(options)),
      run: (args, options) => start(args, pointed(options)).exited,
      /** `signalbox daemon ...flags -- ...command`, once it has registered. */
      async daemon(flags, command, options) {
        const running = start(['daemon', ...flags, '--', ...command], pointed(options));
        const [id] = await running.printed(/dmn_\w+/);
        return { ...running, id };
      },
    };
  }

  /** `signalbox serve` on a free port, with an admin's client and moves, and the commands pointed at it. */
  async function serve({ args = [], env = {}, port = 0, token = 'the-admin-token' } = {}) {
    if (args.length === 0 && !env.DATABASE_URL)
      await withBlankDatabase(resolve(home, env.SIGNALBOX_DATA_DIR ?? '.signalbox'));
    const running = start(['serve', '--port', String(port), ...args], {
      env: { SIGNALBOX_ADMIN_TOKEN: token, ...env },
    });
    const [, url] = await running.printed(/listening on (\S+)\n/);
    const [signInUrl] = await running.printed(/http\S+\/sign-in\/link\S+/);
    const client = createClient(() => url, token);
    return {
      ...running,
      ...client,
      ...createMoves(client),
      as: (other) => createClient(() => url, other),
      cli: against(url, token),
      url,
      token,
      signInUrl,
      /** A new process on the same port and data, once this one has been killed. */
      again: () => serve({ args, env, token, port: Number(new URL(url).port) }),
    };
  }

  return {
    home,
    spawn,
    start,
    run: (args, options) => start(args, options).exited,
    against,
    serve,
    async close() {
      await Promise.all(started.map((running) => running.kill('SIGKILL')));
      rmSync(home, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
