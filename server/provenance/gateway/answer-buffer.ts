import type { Context } from '../../platform/context';
import type { Db } from '../../platform/database';
import { seal, unseal } from '../../platform/secrets';
import type { Head } from './client-response';

const chunkBytes = 2 ** 20;

/** An answer as it arrives. What is saved of it can be played to a retry, by any process. */
export class AnswerBuffer {
  head?: Head;
  length = 0;
  readonly #pieces: Uint8Array[] = [];
  #saved?: { pieces: number; bytes: number };

  constructor(
    readonly ctx: Context,
    readonly callId: string,
  ) {}

  add(piece: Uint8Array): void {
    this.#pieces.push(piece);
    this.length += piece.length;
  }

  whole(): Buffer {
    return Buffer.concat(this.#pieces);
  }

  /** Saves the bytes that are new, for a retry that is following this call. Returns whether there were any. */
  async share(): Promise<boolean> {
    const { head, ctx } = this;
    const reached = { pieces: this.#pieces.length, bytes: this.length };
    if (!head || this.#saved?.bytes === reached.bytes) return false;
    await this.save(ctx.db);
    this.#saved = reached;
    return true;
  }

  /** Safe to repeat: a chunk that is written again begins where it did, and can only be longer. */
  async save(db: Db): Promise<void> {
    const { pieces = 0, bytes = 0 } = this.#saved ?? {};
    const rest = Buffer.concat(this.#pieces.slice(pieces));
    for (let at = 0; at < rest.length; at += chunkBytes) {
      const chunk = rest.subarray(at, at + chunkBytes);
      const sealed = seal(chunk, this.ctx.principal.secret);
      await db.$executeRaw`
        INSERT INTO model_chunk ("callId", "startByte", "endByte", sealed)
        VALUES (${this.callId}, ${bytes + at}, ${bytes + at + chunk.length}, ${sealed})
        ON CONFLICT ("callId", "startByte") DO UPDATE SET "endByte" = excluded."endByte", sealed = excluded.sealed`;
    }
    if (!this.#saved)
      await db.modelCall.updateMany({ where: { id: this.callId }, data: { head: { ...this.head } } });
  }

  /** Adds the next piece that the call's own process has saved, and returns it. */
  async loadNext(): Promise<Uint8Array | undefined> {
    const chunk = await this.ctx.db.modelChunk.findFirst({
      where: { callId: this.callId, startByte: { lte: this.length }, endByte: { gt: this.length } },
      orderBy: { startByte: 'desc' },
    });
    if (!chunk) return undefined;
    const bytes = unseal(chunk.sealed, this.ctx.principal.secret);
    const piece = bytes.subarray(this.length - chunk.startByte);
    this.add(piece);
    return piece;
  }
}
