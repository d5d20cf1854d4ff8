import { promisify } from 'node:util';
import { gunzip as gunzipWithCallback } from 'node:zlib';
import { Refusal } from '../../model/errors';

/** Stops at `maxBytes` of output, so that a bomb costs no more than a body of that size. */
export async function gunzip(bytes: Uint8Array, maxBytes: number, advice = ''): Promise<Buffer> {
  try {
    return await promisify(gunzipWithCallback)(bytes, { maxOutputLength: maxBytes });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw code === 'ERR_BUFFER_TOO_LARGE'
      ? new Refusal(
          'too_large',
          `It is larger than ${Math.floor(maxBytes / 2 ** 20)} MiB once decompressed.${advice}`,
        )
      : new Refusal('malformed', `It is cut off or is not gzip: ${message}.`);
  }
}
