import { spawn } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, resolve } from 'node:path';
import { clip } from '../../model/text';
import type { Settings } from '../../platform/settings';

export interface Exit {
  /** Null if it was ended, or could not be started. */
  code: number | null;
  timedOut: boolean;
  /** What it complained of, or else what it printed. */
  said: string;
}

/** `dispatch` starts agents, which inherit all this. A worker's own variables would make Hermes refuse. */
const withheld = /^(SIGNALBOX_|DATABASE_URL$|PORT$|HERMES_KANBAN_(TASK|RUN_ID|BOARD|DB|HOME)$)/;
/** A worker that it started may keep its output open for hours. */
const lastWordsMs = 200;

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function findHermes({ hermes: { command } }: Pick<Settings, 'hermes'>): string | undefined {
  const folders = command.includes('/')
    ? ['.']
    : (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);
  return folders.map((folder) => resolve(folder, command)).find(isProgram);
}

/** Runs the `hermes` command without a shell. At the time limit its whole process group is killed. */
export function runHermes(
  settings: Pick<Settings, 'hermes'>,
  args: string[],
  variables: Record<string, string>,
): Promise<Exit> {
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !withheld.test(name)));
  return new Promise<Exit>((resolve, reject) => {
    const child = spawn(findHermes(settings) ?? settings.hermes.command, args, {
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
    }, settings.hermes.timeoutMs);

    function finish(code: number | null): void {
      clearTimeout(timer);
      child.stdout.destroy();
      child.stderr.destroy();
      resolve({ code, timedOut, said: output.stderr.trim() || output.stdout.trim() });
    }
    child.on('error', reject).on('close', finish);
    child.on('exit', (code) => {
      clearTimeout(timer);
      timer = setTimeout(finish, lastWordsMs, code);
    });
  }).catch(({ message }: Error) => ({
    code: null,
    timedOut: false,
    said: `It could not be started: ${message}`,
  }));
}
