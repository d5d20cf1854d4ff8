import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import type { Attempt } from '../../../sdk/attempt';
import { monotonicMs } from '../../../sdk/lease';
import { pause } from '../../../sdk/pause';
import { removeScratch } from '../workspace/scratch';
import type { Confinement, Invocation } from './confinement';
import { type ProcessTree, signalTree } from './process-tree';
import { openStdio } from './stdio';
import type { Watchdog } from './watchdog';

/** What every command of one daemon runs under. */
export interface Supervision {
  /** Undefined with `--unconfined`. */
  confinement: Confinement | undefined;
  watchdog: Watchdog;
}

/** What a process runs for: an attempt, or the trial of an agent at start-up. */
export type Owner = Pick<Attempt, 'id' | 'supervise' | 'abortSignal' | 'write'> & { task: { id: string } };

export interface Launch extends Invocation {
  cwd: string;
  /** Without it, `stdin` can be written to. */
  input?: string;
  /** Removed when the process is closed, or the daemon dies. */
  scratch: string;
  /** Closing leaves the scratch folder to the caller, who has yet to read what is in it. */
  keepsScratch?: boolean;
}

/** From SIGTERM to SIGKILL, and from the command's exit until its output has to have ended. */
const lingerMs = 1000;

const open = new Set<SupervisedProcess>();
// The watchdog would act a moment later, when a supervisor may already be looking for leftovers.
process.on('exit', () => open.forEach((running) => running.close({ keepScratch: false })));

/** A command and all that it starts. They run only while the attempt's lease is certain, and end with the attempt. */
export class SupervisedProcess {
  readonly stdout: Readable;
  readonly stderr: Readable;
  readonly #child: ChildProcess;
  readonly #isConfined: boolean;
  readonly #tree: ProcessTree | undefined;
  readonly #outputEnded = new AbortController();
  #runsUntil = Infinity;

  constructor(
    attempt: Owner,
    private readonly launch: Launch,
    private readonly supervision: Supervision,
  ) {
    const { cwd, input, scratch } = launch;
    const { confinement, watchdog } = supervision;
    const confined = confinement?.wrap(launch, scratch);
    const {
      command: [program = '', ...args],
      env,
    } = confined ?? launch;
    const { stdout, stderr, descriptors, release } = openStdio(scratch, input);
    [this.stdout, this.stderr, this.#isConfined] = [stdout, stderr, Boolean(confined)];
    const [name, marker] = [`The command of ${attempt.task.id}`, `SIGNALBOX_ATTEMPT_ID=${attempt.id}`];
    // The daemon may be killed before it can pass on the process's id, so the watchdog is first told how to find it.
    watchdog.watch({ name, tree: { marker }, scratch, until: Number.MAX_SAFE_INTEGER });
    try {
      this.#child = spawn(program, args, { cwd, env, detached: true, stdio: descriptors });
    } catch (error) {
      watchdog.forget(scratch);
      throw error;
    } finally {
      release();
    }
    void Promise.allSettled([once(stdout, 'close'), once(stderr, 'close')]).then(() =>
      this.#outputEnded.abort(),
    );
    open.add(this);

    const { pid } = this.#child;
    if (!pid) return;
    const tree = (this.#tree = { pid, marker: confined ? undefined : marker });
    attempt.supervise({
      runUntil: (until) => {
        this.#runsUntil = until;
        if (open.has(this)) watchdog.watch({ name, tree, scratch, until });
      },
      kill: () => this.#signal('SIGKILL'),
    });
    attempt.abortSignal.addEventListener('abort', () => {
      // A suspended command stays so, and never sees this: its task may be running elsewhere by now.
      this.#signal('SIGTERM');
      void pause(lingerMs).then(() => this.#signal('SIGKILL'));
    });
  }

  get stdin(): Writable | null {
    return this.#child.stdin;
  }

  get isSuspended(): boolean {
    return monotonicMs() > this.#runsUntil;
  }

  /** Resolves when it has exited and its output has been read. */
  async exited(): Promise<{ code: number | null; signal: string | null }> {
    const [code, signal] = (await once(this.#child, 'exit')) as [number | null, string | null];
    // Something that it left behind may hold its output open: a `tee` that is about to end, or a server that never will.
    await pause(lingerMs, this.#outputEnded.signal);
    // If this process was busy for all that time, the timer has fired before the pipes were read.
    await setImmediate();
    this.#stopReading();
    return { code, signal };
  }

  #stopReading(): void {
    for (const stream of [this.stdout, this.stderr]) stream.destroy();
  }

  close({ keepScratch = this.launch.keepsScratch } = {}): void {
    this.#signal('SIGKILL');
    if (!open.delete(this)) return;
    this.#stopReading();
    this.supervision.watchdog.forget(this.launch.scratch);
    if (!keepScratch) removeScratch(this.launch.scratch);
  }

  #signal(signal: 'SIGTERM' | 'SIGKILL'): void {
    // Namespaces end with their first process. And once all has ended, its id may belong to a stranger.
    const isOver = !open.has(this) || (this.#isConfined && this.#child.exitCode !== null);
    if (this.#tree && !isOver) signalTree(this.#tree, signal);
  }
}
