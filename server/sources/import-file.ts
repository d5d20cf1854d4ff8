import { mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { parse, Refusal } from '../model/errors';
import { limits } from '../model/limits';
import { type Imported, ImportQuery } from '../model/source';
import type { Context } from '../platform/context';
import { storable } from '../platform/storable';
import { authorise } from '../platform/verb';
import { formatOf } from './format';
import { formats } from './lookup';
import { openSourceFile } from './source-file';
import { storeSnapshot } from './store-snapshot';

interface Upload {
  query: unknown;
  body: Readable;
  /** The length that the caller announced. */
  bytes: number;
}

/** Takes its input as a stream, where other verbs take JSON, so that a file is never held in memory whole. */
export async function importFile(ctx: Context, { query, body, bytes }: Upload): Promise<Imported> {
  authorise(ctx, ['admin']);
  const { name } = parse(ImportQuery, storable(query, ctx.masker.mask));
  checkSize(bytes);

  const folder = await mkdtemp(join(tmpdir(), 'signalbox-upload-'));
  try {
    const path = join(folder, 'file');
    await save(body, path);
    const file = await openSourceFile(path, name, true);
    const format = formatOf(formats, file);
    const stored = await ('read' in format ? storeSnapshot(ctx, format, file) : format.store(ctx, file));
    return { format: format.kind, ...stored };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function checkSize(bytes: number): void {
  if (bytes > limits.importBytes)
    throw new Refusal('too_large', `A file may be at most ${limits.importBytes / 2 ** 20} MiB.`);
}

async function save(body: Readable, path: string): Promise<void> {
  const file = await open(path, 'wx');
  try {
    let bytes = 0;
    // Destroying the request would also destroy the connection that the refusal is to go out on.
    for await (const chunk of body.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      checkSize((bytes += chunk.length));
      await file.appendFile(chunk);
    }
  } catch (error) {
    throw body.errored ? new Refusal('malformed', 'The upload broke off.') : error;
  } finally {
    await file.close();
  }
}
