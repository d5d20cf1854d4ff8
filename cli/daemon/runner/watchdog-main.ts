// A process beside the daemon, for when the daemon itself cannot act. It suspends a command whose lease was not renewed
// in time, even if the daemon is stopped or hung. When its input ends the daemon has died, and it kills them all.
import { createInterface } from 'node:readline';
import { monotonicMs } from '../../../sdk/lease';
import { removeParentOf, removeScratch } from '../workspace/scratch';
import { type ProcessTree, signalTree } from './process-tree';

export interface Watched {
  /** What to call it, on one line. */
  name: string;
  tree: ProcessTree;
  scratch: string;
  /** By `monotonicMs`. */
  until: number;
  /** The same by `Date.now`, since only that clock goes on while the machine sleeps. */
  untilDate: number;
}

export type WatchdogOrder = { watch: Watched } | { forget: string };

/** A timer does not count the time that the machine sleeps, so the clocks are read at least this often. */
const longestNapMs = 250;

/** By scratch folder. */
const watched = new Map<string, Watched>();
const suspended = new Set<string>();
let timer: NodeJS.Timeout | undefined;
let lastScratch: string | undefined;

const tell = (line: string) => process.stdout.write(`${line}\n`);

function enforce(): void {
  clearTimeout(timer);
  let nextMs = Infinity;
  for (const { name, tree, scratch, until, untilDate } of watched.values()) {
    const leftMs = Math.min(until - monotonicMs(), untilDate - Date.now());
    if (leftMs > 0) {
      if (suspended.delete(scratch)) {
        signalTree(tree, 'SIGCONT');
        tell(`${name} goes on: the server has confirmed its lease.`);
      }
      nextMs = Math.min(nextMs, leftMs, longestNapMs);
    } else if (!suspended.has(scratch)) {
      signalTree(tree, 'SIGSTOP');
      suspended.add(scratch);
      tell(`${name} is suspended, since its lease could not be renewed.`);
    }
  }
  if (nextMs < Infinity) timer = setTimeout(enforce, nextMs);
}

// A supervisor may signal every process of a service at once, and this one has to outlive the daemon.
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => {});
process.stdout.on('error', () => {});
tell('ready');

for await (const line of createInterface(process.stdin)) {
  const order = JSON.parse(line) as WatchdogOrder;
  if ('watch' in order) watched.set((lastScratch = order.watch.scratch), order.watch);
  else for (const known of [watched, suspended]) known.delete(order.forget);
  enforce();
}

for (const { tree } of watched.values()) signalTree(tree, 'SIGKILL');
for (const { scratch } of watched.values()) removeScratch(scratch);
if (lastScratch) removeParentOf(lastScratch);
process.exit(0);
