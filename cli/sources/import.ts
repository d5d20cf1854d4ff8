import { createReadStream, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { request } from 'undici';
import { type Connection, findConnection } from '../../sdk/connection';
import { type Problem, Refusal } from '../../server/model/errors';
import { limits } from '../../server/model/limits';
import type { Imported } from '../../server/model/source';
import { plural } from '../../server/model/text';
import { openLocalFile } from '../../server/sources/local-files';
import { formats } from '../../server/sources/lookup';
import { systemFault, unreadable } from '../../server/sources/source-file';
import { CommandError } from '../command-error';
import { oneLine, print, printJson, warn } from '../terminal';
import { findFiles } from './find-files';

const barWidth = 24;
const timeoutMs = 600_000;

/** Imports each file on its own, so that a bad one is named and costs the others nothing. */
export async function importFiles(given: string[], { json }: { json?: boolean }): Promise<void> {
  const connection = findConnection({});
  const items: (Imported & { file: string })[] = [];
  const skipped: { file: string; reason: string }[] = [];
  function skip(file: string, error: unknown): void {
    const refusal = systemFault(error);
    if (!(refusal instanceof Refusal)) throw error;
    skipped.push({ file, reason: refusal.message });
    warn(`${file}: ${refusal.message}`);
  }

  const files = given.flatMap((path) => {
    try {
      const found = findFiles(path);
      if (found.length === 0) throw unreadable('There is no board, log or OTLP file in it.');
      return found;
    } catch (error) {
      skip(path, error);
      return [];
    }
  });
  for (const [index, file] of files.entries()) {
    const erase = showProgress(index, files.length);
    try {
      const imported = await importFile(connection, file).finally(erase);
      items.push({ file, ...imported });
      if (!json) print(oneLine(`${imported.updated ? 'Updated' : 'Imported'} ${file}: ${imported.summary}`));
      for (const warning of imported.source?.warnings ?? []) warn(`${file}: ${warning}`);
    } catch (error) {
      skip(file, error);
    }
  }

  if (json) printJson({ items, skipped });
  else if (files.length > 1) print(`Imported ${items.length} of ${plural(files.length, 'file')}.`);
  if (skipped.length > 0) process.exitCode = 1;
}

/** Draws a bar on a terminal. The function returned erases it. */
function showProgress(done: number, total: number): () => void {
  if (!process.stderr.isTTY || total < 2) return () => {};
  const bar = '█'.repeat(Math.floor((barWidth * done) / total)).padEnd(barWidth, '░');
  process.stderr.write(`${bar} ${done} of ${total}`);
  return () => process.stderr.write('\r\x1b[K');
}

async function importFile(connection: Connection, path: string): Promise<Imported> {
  const file = await openLocalFile(path);
  const copy = formats.find((format) => format.recognises(file))?.copy;
  if (!copy) return upload(connection, file.name, path);

  const folder = mkdtempSync(join(tmpdir(), 'signalbox-import-'));
  try {
    await copy(path, join(folder, 'copy'));
    return await upload(connection, file.name, join(folder, 'copy'));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function upload({ url, token }: Connection, name: string, path: string): Promise<Imported> {
  const { size } = statSync(path);
  if (size > limits.importBytes)
    throw unreadable(`A file may be at most ${limits.importBytes / 2 ** 20} MiB.`);

  const { statusCode, body } = await request(`${url}/api/v1/sources?name=${encodeURIComponent(name)}`, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${token}`,
      'content-type': 'application/octet-stream',
      'content-length': String(size),
    },
    body: createReadStream(path, { end: size - 1 }),
    headersTimeout: timeoutMs,
  }).catch(({ code, message }: NodeJS.ErrnoException) => {
    const why = code === 'ECONNREFUSED' ? 'nothing listens there' : message || code;
    throw new CommandError(`Cannot reach Signalbox at ${url}: ${why}.`);
  });

  const answer = (await body.json().catch(() => null)) as Partial<Imported & Problem> | null;
  if (statusCode < 300 && answer?.summary) return answer as Imported;
  const detail = answer?.detail ?? `${url} answered ${statusCode}, and not as Signalbox does.`;
  // A refused credential or an absent server would fail every other file too.
  throw [400, 413, 422, 500].includes(statusCode) ? unreadable(detail) : new CommandError(detail);
}
