import { constants, lstatSync, type Stats } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { limits } from '../../model/limits';
import type { LogStore } from '../live/log-store';
import { plainName } from './log-fault';
import type { Translation } from './translate';

interface Watched {
  /** The task's id in Hermes, which names its log. */
  name: string;
  attemptId: string;
}

/**
 * Each pass checks the logs of all running workers and of this many that ended last. The other logs take
 * turns.
 */
const recentLogs = 50;
const othersAtOnce = 50;

/** Hermes keeps one log for all of a task's runs. What is added to it goes to the task's newest attempt. */
export class WorkerLogs {
  #folder = '';
  #recent: Watched[] = [];
  #others: Watched[] = [];
  #nextOther = 0;
  /** Each file as it was at its last check, and whether all of it has been copied. */
  readonly #seen = new Map<string, { state: string; copied: boolean }>();

  watch(folder: string | undefined, { byCard }: Translation): void {
    const all = [...(folder ? byCard : [])]
      .flatMap(([{ id: name }, { runs }]) => {
        const attempt = runs.findLast(({ worker }) => worker)?.attempt;
        if (!attempt || !plainName.test(name)) return [];
        return { name, attemptId: attempt.id, endedMs: attempt.endedAt?.getTime() ?? Number.MAX_VALUE };
      })
      .sort((a, b) => b.endedMs - a.endedMs);
    const running = all.filter(({ endedMs }) => endedMs === Number.MAX_VALUE).length;
    this.#folder = folder ?? '';
    this.#others = all.splice(running + recentLogs);
    this.#recent = all;
  }

  async copyTo(store: LogStore): Promise<void> {
    if (this.#nextOther >= this.#others.length) this.#nextOther = 0;
    for (const log of [
      ...this.#recent,
      ...this.#others.slice(this.#nextOther, (this.#nextOther += othersAtOnce)),
    ]) {
      await this.#check(log, store).catch((error: NodeJS.ErrnoException) => {
        // A log that cannot be read is no reason to stop following the board.
        if (!error.syscall) throw error;
      });
    }
  }

  async #check(log: Watched, store: LogStore): Promise<void> {
    const path = join(this.#folder, `${log.name}.log`);
    // Links are not followed: a worker could plant one that leads to any file which the server may read.
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) return;
    const state = `${stats.ino} ${stats.size}`;
    const seen = this.#seen.get(log.name);
    const unchanged = seen?.state === state;
    if (!unchanged || !seen.copied)
      this.#seen.set(log.name, { state, copied: await this.#copy(log, path, stats, unchanged, store) });
  }

  /** Answers with whether the whole file has now been copied. */
  async #copy(
    { name, attemptId }: Watched,
    path: string,
    { ino, size }: Stats,
    unchanged: boolean,
    store: LogStore,
  ) {
    const file = String(ino);
    const known = await store.positionOf(name);
    const from = known?.file === file && known.readBytes <= size ? known.readBytes : 0;

    const skipped = Math.max(0, size - from - 2 * limits.logEndBytes);
    const head = await readRange(path, from, skipped > 0 ? from + limits.logEndBytes : from);
    let tail = await readRange(path, from + head.length + skipped, size);
    // The last line of a growing file waits, since it may end in half a character or in half a secret, which
    // no mask finds.
    if (!unchanged) tail = tail.subarray(0, tail.lastIndexOf('\n') + 1);
    const readBytes = from + head.length + skipped + tail.length;
    if (readBytes === from) return from === size;

    const addition = { head: head.toString(), skippedBytes: skipped, tail: tail.toString() };
    await store.append(name, attemptId, addition, { file, readBytes });
    return readBytes === size;
  }
}

async function readRange(path: string, start: number, end: number): Promise<Buffer> {
  const buffer = Buffer.alloc(end - start);
  if (start === end) return buffer;
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  const { bytesRead } = await file.read(buffer, 0, buffer.length, start).finally(() => file.close());
  return buffer.subarray(0, bytesRead);
}
