import { storeLog } from '../../engine/transitions/store-log';
import { textBytes } from '../../model/text';
import type { Platform } from '../../platform/platform';
import { storable } from '../../platform/storable';
import type { Tx } from '../../platform/transaction';

/** How much of a source's log has been copied. */
interface LogPosition {
  /** Tells the log from one that later replaces it under the same name, as an inode does. */
  file: string;
  readBytes: number;
}

/** New text of a log. Only a log's two ends are kept, so the middle of a long addition need not be read. */
interface LogAddition {
  head: string;
  skippedBytes: number;
  tail: string;
}

/** Where a feed puts its workers' logs. Text and position commit together, so nothing is copied twice. */
export class LogStore {
  constructor(
    private readonly platform: Pick<Platform, 'db' | 'masker'>,
    private readonly sourceId: string,
    private readonly write: (work: (tx: Tx) => Promise<void>) => Promise<void>,
  ) {}

  /** `name` is the feed's own name for the log. */
  async positionOf(name: string): Promise<LogPosition | null> {
    const where = { sourceId_name: { sourceId: this.sourceId, name } };
    const row = await this.platform.db.sourceLog.findUnique({ where });
    return row && { file: row.inode, readBytes: Number(row.readBytes) };
  }

  append(name: string, attemptId: string, addition: LogAddition, reached: LogPosition): Promise<void> {
    const { sourceId } = this;
    const { head, skippedBytes, tail } = storable(addition, this.platform.masker.mask);
    const position = { inode: reached.file, readBytes: reached.readBytes };
    return this.write(async (tx) => {
      const where = { id: attemptId };
      const { logBytes } = await tx.db.attempt.findUniqueOrThrow({ where, select: { logBytes: true } });
      const headAt = Number(logBytes);
      const tailAt = headAt + textBytes(head) + skippedBytes;
      await storeLog(tx, attemptId, headAt, head);
      await storeLog(tx, attemptId, tailAt, tail);
      await tx.db.attempt.updateMany({ where, data: { logBytes: tailAt + textBytes(tail) } });
      await tx.db.sourceLog.upsert({
        where: { sourceId_name: { sourceId, name } },
        create: { sourceId, name, ...position },
        update: position,
      });
      if (logBytes === 0n) tx.hint('changed:tasks');
    });
  }
}
