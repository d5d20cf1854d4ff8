import { existsSync, readdirSync, readFileSync } from 'node:fs';

/** A command and all that it has started. */
export interface ProcessTree {
  /** The first process, which leads a session of its own. It is unknown while the command is being started. */
  pid?: number;
  /** `NAME=VALUE` in the command's environment. Without confinement, it finds the orphans that left the session. */
  marker?: string;
}

/** A process can fork between a look and the signal, so the look is repeated until it finds no new one. */
const maxLooks = 100;

export function signalTree(tree: ProcessTree, signal: 'SIGTERM' | 'SIGSTOP' | 'SIGCONT' | 'SIGKILL'): void {
  // Without /proc, as on macOS, only the process group can be reached.
  if (!existsSync('/proc/self/stat')) {
    if (tree.pid) send(-tree.pid, signal);
    return;
  }
  // What a command starts in order to clean up after SIGTERM is left to do so.
  if (signal === 'SIGTERM' || signal === 'SIGCONT')
    return membersOf(tree).forEach((pid) => send(pid, signal));

  // All are stopped before any is killed, since killing a parent first would hide its children.
  const stopped = new Set<number>();
  for (let looks = 0; looks < maxLooks; looks++) {
    const found = membersOf(tree).filter((pid) => !stopped.has(pid));
    if (found.length === 0) break;
    for (const pid of found) {
      send(pid, 'SIGSTOP');
      stopped.add(pid);
    }
  }
  if (signal === 'SIGKILL') for (const pid of stopped) send(pid, signal);
}

function send(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended already.
  }
}

function membersOf({ pid: leader, marker }: ProcessTree): number[] {
  const members = new Set<number>();
  const childrenOf = new Map<number, number[]>();
  for (const pid of readdirSync('/proc').map(Number).filter(Boolean)) {
    // The fields follow the program's name, which may itself hold spaces and brackets.
    const stat = read(pid, 'stat');
    const [, parent = 0, , session] = stat
      .slice(stat.lastIndexOf(')') + 2)
      .split(' ', 4)
      .map(Number);
    if (session === leader || (marker && read(pid, 'environ').split('\0').includes(marker))) members.add(pid);
    childrenOf.set(parent, [...(childrenOf.get(parent) ?? []), pid]);
  }
  // A set's iterator also visits what is added on the way.
  for (const pid of members) for (const child of childrenOf.get(pid) ?? []) members.add(child);
  return [...members];
}

function read(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    // It has ended, or is another user's.
    return '';
  }
}
