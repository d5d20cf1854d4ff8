import { constants, lstatSync, type Stats } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { limits } from '../../model/limits';
import { textBytes } from '../../model/text';
import type { Services } from '../../platform/context';
import { storable } from '../../platform/storable';
import type { Tx } from '../../platform/transaction';
import { storeLog } from '../../transitions/store-log';
import type { Translation } from '../hermes/translate';

interface Watched {
  /** The task's id in Hermes, which names its log. */
  name: string;
  attemptId: string;
}

/** Logs are looked at every time if their worker runs or was among the last so many, and otherwise in turn. */
const recentLogs = 50;
const othersAtOnce = 50;

const plainName = /^[\w-][\w.-]*$/;

/** Hermes keeps one log for all of a task's runs. What is added to it goes to the task's newest attempt. */
export class WorkerLogs {
  #folder = '';
  #recent: Watched[] = [];
  #others: Watched[] = [];
  #turn = 0;
  /** Each file as it was at the last look, and whether all of it has been copied. */
  readonly #seen = new Map<string, { state: string; copied: boolean }>();

  constructor(
    private readonly services: Services,
    private readonly sourceId: string,
    private readonly write: (work: (tx: Tx) => Promise<void>) => Promise<void>,
  ) {}

  watch(folder: string | undefined, { parts }: Translation): void {
    const all = [...(folder ? parts : [])]
      .flatMap(([{ id: name }, { work }]) => {
        const attempt = work.findLast(({ worker }) => worker)?.attempt;
        if (!attempt || !plainName.test(name)) return [];
        return { name, attemptId: attempt.id, endedMs: attempt.endedAt?.getTime() ?? Number.MAX_VALUE };
      })
      .sort((a, b) => b.endedMs - a.endedMs);
    const running = all.filter(({ endedMs }) => endedMs === Number.MAX_VALUE).length;
    this.#folder = folder ?? '';
    this.#others = all.splice(running + recentLogs);
    this.#recent = all;
  }

  async follow(): Promise<void> {
    if (this.#turn >= this.#others.length) this.#turn = 0;
    for (const log of [...this.#recent, ...this.#others.slice(this.#turn, (this.#turn += othersAtOnce))]) {
      await this.#follow(log).catch((error: NodeJS.ErrnoException) => {
        // A log that cannot be read is no reason to stop following the board.
        if (!error.syscall) throw error;
      });
    }
  }

  async #follow(log: Watched): Promise<void> {
    const path = join(this.#folder, `${log.name}.log`);
    // A worker can write here, and a link could lead to any file that the server may read.
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) return;
    const state = `${stats.ino} ${stats.size}`;
    const seen = this.#seen.get(log.name);
    const resting = seen?.state === state;
    if (!resting || !seen.copied)
      this.#seen.set(log.name, { state, copied: await this.#copy(log, path, stats, resting) });
  }

  async #copy({ name, attemptId }: Watched, path: string, { ino, size }: Stats, resting: boolean) {
    const { sourceId, services } = this;
    const [where, inode] = [{ sourceId_name: { sourceId, name } }, String(ino)];
    const known = await services.db.sourceLog.findUnique({ where });
    const from = known?.inode === inode && known.readBytes <= size ? Number(known.readBytes) : 0;

    const skipped = Math.max(0, size - from - 2 * limits.logEndBytes);
    const head = await readRange(path, from, skipped > 0 ? from + limits.logEndBytes : from);
    let tail = await readRange(path, from + head.length + skipped, size);
    // While it grows, its last line may end in half a character or half a secret.
    if (!resting) tail = tail.subarray(0, tail.lastIndexOf('\n') + 1);
    const readBytes = from + head.length + skipped + tail.length;
    if (readBytes === from) return from === size;

    const [first = '', last = ''] = [head, tail].map((bytes) => storable(bytes.toString(), services.mask));
    await this.write(async (tx) => {
      await append(tx, attemptId, first, skipped, last);
      await tx.db.sourceLog.upsert({
        where,
        create: { sourceId, name, inode, readBytes },
        update: { inode, readBytes },
      });
    });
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

/** Adds two texts with a gap between them, and keeps only the two ends of the log. */
async function append(tx: Tx, attemptId: string, head: string, gapBytes: number, tail: string) {
  const attempt = await tx.db.attempt.findUniqueOrThrow({
    where: { id: attemptId },
    select: { logBytes: true },
  });
  const headAt = Number(attempt.logBytes);
  const tailAt = headAt + textBytes(head) + gapBytes;
  await storeLog(tx, attemptId, headAt, head);
  await storeLog(tx, attemptId, tailAt, tail);
  await tx.db.attempt.updateMany({ where: { id: attemptId }, data: { logBytes: tailAt + textBytes(tail) } });
  if (attempt.logBytes === 0n) tx.hint('changed:tasks');
}
