import { spawn } from 'node:child_process';
import { delimiter, isAbsolute } from 'node:path';
import which from 'which';
import { withoutServerSecrets } from '../../model/secrets';
import { clip } from '../../model/text';
import type { HermesSettings } from './settings';

export interface Exit {
  /** Null if it was ended, or could not be started. */
  code: number | null;
  timedOut: boolean;
  /** Its standard error, or if that is empty its standard output. */
  message: string;
}

/**
 * `dispatch` starts agents, which inherit the command's environment, so the server's settings and the ways
 * into its database are withheld. So are the variables of a Hermes worker, under which Hermes refuses these
 * commands.
 */
const withheld = /^(SIGNALBOX_|PG[A-Z]+$|PORT$|HERMES_KANBAN_(TASK|RUN_ID|BOARD|DB|HOME)$)/;
/**
 * How long output is still read after the command has exited. A worker that it started may hold the pipes for
 * hours.
 */
const drainOutputMs = 200;

/** Relative entries of PATH are left out, so that the server's working folder cannot supply the program. */
function findProgram(command: string): string | null {
  const path = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute).join(delimiter);
  return which.sync(command, { path, nothrow: true });
}

export const whyNoCommand = ({ command }: HermesSettings) =>
  findProgram(command)
    ? null
    : `The server has no "${command}" command. Run it yourself, or set SIGNALBOX_HERMES_COMMAND.`;

/** Runs the `hermes` command without a shell. At the time limit its whole process group is killed. */
export function runHermes(
  { command, timeoutMs }: HermesSettings,
  args: string[],
  variables: Record<string, string>,
): Promise<Exit> {
  const inherited = Object.fromEntries(
    Object.entries(withoutServerSecrets(process.env)).filter(([name]) => !withheld.test(name)),
  );
  return new Promise<Exit>((resolve, reject) => {
    const child = spawn(findProgram(command) ?? command, args, {
      env: { ...inherited, ...variables } as NodeJS.ProcessEnv,
      stdio: ['ignore', 'pipe', 'pipe'],
      detached: true,
    });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const)
      child[name]
        .setEncoding('utf8')
        .on('data', (text: string) => (output[name] = clip(output[name] + text)));

    let timedOut = false;
    let timer = setTimeout(() => {
      timedOut = true;
      try {
        if (child.pid) process.kill(-child.pid, 'SIGKILL');
      } catch {
        child.kill('SIGKILL');
      }
    }, timeoutMs);

    function finish(code: number | null): void {
      clearTimeout(timer);
      child.stdout.destroy();
      child.stderr.destroy();
      resolve({ code, timedOut, message: output.stderr.trim() || output.stdout.trim() });
    }
    child.on('error', reject).on('close', finish);
    child.on('exit', (code) => {
      clearTimeout(timer);
      timer = setTimeout(finish, drainOutputMs, code);
    });
  }).catch(({ message }: Error) => ({
    code: null,
    timedOut: false,
    message: `It could not be started: ${message}`,
  }));
}
