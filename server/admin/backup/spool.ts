import { randomUUID } from 'node:crypto';
import { open, unlink } from 'node:fs/promises';
import { join } from 'node:path';

const readBytes = 256 * 1024;

/**
 * Lets a producer run at its own speed, however slowly its output is read: what it writes waits in a file.
 * The file has no name, so nothing is left of it however the process ends. A reader that leaves stops the producer.
 */
export async function* spool(
  folder: string,
  produce: (write: (chunk: Buffer) => Promise<void>) => Promise<void>,
): AsyncGenerator<Buffer> {
  const path = join(folder, `spool-${randomUUID()}`);
  const file = await open(path, 'ax+', 0o600);
  await unlink(path);

  let [written, ended, abandoned] = [0, false, false];
  let wake = () => {};
  const producing = produce(async (chunk) => {
    if (abandoned) throw new Error('Its reader has left.');
    await file.appendFile(chunk);
    written += chunk.length;
    wake();
  });
  const over = producing
    .catch(() => {})
    .then(() => {
      ended = true;
      wake();
    });

  try {
    for (let position = 0; position < written || !ended;) {
      if (position === written) await new Promise<void>((resolve) => (wake = resolve));
      else {
        const buffer = Buffer.allocUnsafe(Math.min(written - position, readBytes));
        const { bytesRead } = await file.read({ buffer, position });
        position += bytesRead;
        yield buffer.subarray(0, bytesRead);
      }
    }
    await producing;
  } finally {
    abandoned = true;
    await over;
    await file.close();
  }
}
