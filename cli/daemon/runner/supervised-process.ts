import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import type { Attempt } from '../../../sdk/attempt';
import { pause } from '../../../sdk/pause';
import { removeScratch } from '../workspace/scratch';
import type { Confinement } from './confinement';
import { type ProcessTree, signalTree } from './process-tree';
import type { Watchdog } from './watchdog';

/** What every command of one daemon runs under. */
export interface Supervision {
  confinement: Confinement | undefined;
  watchdog: Watchdog;
}

interface Launch {
  command: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Removed when the process is closed, or the daemon dies. */
  scratch: string;
}

/** From SIGTERM to SIGKILL, and from the command's exit until its output has to have ended. */
const lingerMs = 1000;
/** A shell reports a process that a signal killed with this much added to the signal's number. */
const killedOffset = 128;

const open = new Set<SupervisedProcess>();
// The watchdog would act a moment later, when a supervisor may already be looking for leftovers.
process.on('exit', () => open.forEach((running) => running.close()));

/** A command and all that it starts. They run only while the attempt's lease is certain, and end with the attempt. */
export class SupervisedProcess {
  readonly child: ChildProcessWithoutNullStreams;
  readonly #tree: ProcessTree | undefined;
  readonly #outputEnded = new AbortController();

  constructor(
    attempt: Attempt,
    private readonly launch: Launch,
    private readonly supervision: Supervision,
  ) {
    const { command, cwd, env, scratch } = launch;
    const { confinement, watchdog } = supervision;
    const [program = '', ...args] = confinement?.(command, scratch) ?? command;
    this.child = spawn(program, args, { cwd, env, detached: true });
    this.child.on('close', () => this.#outputEnded.abort());
    open.add(this);

    const { pid } = this.child;
    if (!pid) return;
    const tree = (this.#tree = {
      pid,
      marker: confinement ? undefined : `SIGNALBOX_ATTEMPT_ID=${attempt.id}`,
    });
    attempt.supervise({
      runUntil: (time) => open.has(this) && watchdog.watch(tree, scratch, time),
      kill: () => this.#signal('SIGKILL'),
    });
    attempt.abortSignal.addEventListener('abort', () => {
      // A suspended command stays so, and never sees this: its task may be running elsewhere by now.
      this.#signal('SIGTERM');
      void pause(lingerMs, this.#outputEnded.signal).then(() => this.#signal('SIGKILL'));
    });
  }

  /** Resolves when it has exited and its output has been read. */
  async exited(): Promise<{ code: number | null; signal: string | undefined }> {
    const [code, signal] = (await once(this.child, 'exit')) as [number | null, string | null];
    // Something that it left behind may hold its output open: a `tee` that is about to end, or a server that never will.
    await pause(lingerMs, this.#outputEnded.signal);
    const { stdin, stdout, stderr } = this.child;
    for (const stream of [stdin, stdout, stderr]) stream.destroy();
    const [named] =
      Object.entries(constants.signals).find(([, number]) => code === killedOffset + number) ?? [];
    return { code, signal: signal ?? named };
  }

  close(): void {
    this.#signal('SIGKILL');
    if (!open.delete(this)) return;
    this.supervision.watchdog.forget(this.launch.scratch);
    removeScratch(this.launch.scratch);
  }

  #signal(signal: 'SIGTERM' | 'SIGKILL'): void {
    // Namespaces end with their first process. And once all has ended, its id may belong to a stranger.
    const isOver = !open.has(this) || (this.supervision.confinement && this.child.exitCode !== null);
    if (this.#tree && !isOver) signalTree(this.#tree, signal);
  }
}
