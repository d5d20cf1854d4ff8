import {
  type ChildProcessWithoutNullStreams,
  spawn,
  type SpawnOptionsWithoutStdio,
} from 'node:child_process';
import { rmSync } from 'node:fs';

/**
 * A killed wrapper runs no handler, but the kernel closes its pipes. This reads the group's id from one, and
 * kills the group if the pipe closes without a second line.
 */
const watchdogScript = 'read -r group && { read -r done || kill -s KILL -- "-$group"; }; rm -rf -- "$1"';

const open = new Set<ProcessGroup>();
// The watchdog would act a moment later, when a supervisor may already be looking for leftovers.
process.on('exit', () => open.forEach((group) => group.close()));

/** A command and all that it starts. However this process ends, they and the scratch folder go too. */
export class ProcessGroup {
  readonly leader: ChildProcessWithoutNullStreams;
  readonly #watchdog;

  constructor(
    program: string,
    args: string[],
    options: SpawnOptionsWithoutStdio,
    private readonly scratchDir: string,
  ) {
    this.leader = spawn(program, args, { ...options, detached: true });
    // In a group of its own, so that a signal to the wrapper's whole group spares it.
    this.#watchdog = spawn('/bin/sh', ['-c', watchdogScript, 'signalbox-watchdog', scratchDir], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    this.#watchdog.on('error', (error) => this.leader.emit('error', error));
    this.#watchdog.stdin.on('error', () => {});
    if (this.leader.pid) this.#watchdog.stdin.write(`${this.leader.pid}\n`);
    open.add(this);
  }

  signal(name: NodeJS.Signals): void {
    // Once it is closed, its id may belong to a stranger.
    if (!this.leader.pid || !open.has(this)) return;
    try {
      process.kill(-this.leader.pid, name);
    } catch {
      // All of it has ended already.
    }
  }

  close(): void {
    this.signal('SIGKILL');
    if (!open.delete(this)) return;
    this.#watchdog.stdin.end(this.leader.pid ? 'done\n' : '');
    rmSync(this.scratchDir, { recursive: true, force: true });
  }
}
