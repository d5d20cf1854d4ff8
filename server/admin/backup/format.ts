// A backup is gzipped JSON lines: a header, a line for each row, and a trailer. The header names the migrations
// behind the rows, so a later release can rebuild that schema, fill it, and then upgrade it as it would any other.
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import * as z from 'zod';
import { Refusal } from '../../model/errors';

const format = { format: 'signalbox-backup', version: 1 } as const;

const Header = z.object({
  format: z.literal(format.format),
  version: z.int(),
  takenAt: z.iso.datetime(),
  migrations: z.array(z.object({ name: z.string(), checksum: z.string() })).min(1),
});
export type Header = z.infer<typeof Header>;

export interface Row {
  table: string;
  /** Kept as text, because parsing it in JavaScript would cost 64-bit numbers their last digits. */
  json: string;
}

export const headerLine = (header: Omit<Header, keyof typeof format>) =>
  `${JSON.stringify({ ...format, ...header })}\n`;
export const rowLine = ({ table, json }: Row) => `{"table":"${table}","row":${json}}\n`;
export const trailerLine = (rows: number) => `{"end":true,"rows":${rows}}\n`;

const rowPattern = /^\{"table":"(\w+)","row":(\{.*\})\}$/s;
const trailerPattern = /^\{"end":true,"rows":(\d+)\}$/;
/** Far above any row that the API's limits allow, and below the longest string that Node can hold. */
const longestLineBytes = 256 * 2 ** 20;
/** Each piece that zlib gives is a trip to another thread and back, so its default of 16 KiB is slow. */
export const zipChunkBytes = 128 * 1024;
const newline = 0x0a;

export const unreadable = (why: string) => new Refusal('malformed', why);
const cutOff = () => unreadable('It is cut off before its end.');
const foreign = () => unreadable('It is not a Signalbox backup.');

/** Reads the header now and the rows lazily. Iterating over the rows throws if the file is incomplete. */
export async function readBackup(file: Readable): Promise<{ header: Header; rows: AsyncIterable<Row> }> {
  const lines = linesOf(file);
  try {
    const header = parseHeader(String((await lines.next()).value));
    return { header, rows: rowsOf(lines) };
  } catch (error) {
    await lines.return();
    throw error;
  }
}

function parseHeader(line: string): Header {
  let json: Partial<Header> | null;
  try {
    json = JSON.parse(line) as typeof json;
  } catch {
    throw foreign();
  }
  if (json?.format === format.format && json.version !== format.version)
    throw unreadable(`Its format is version ${json.version}, which needs a newer Signalbox.`);
  const { data } = Header.safeParse(json);
  if (!data) throw foreign();
  return data;
}

async function* rowsOf(lines: AsyncIterable<string>): AsyncGenerator<Row> {
  let count = 0;
  let stated: string | undefined;
  for await (const line of lines) {
    if (stated) throw unreadable('It is damaged: it goes on after its end.');
    const [, table, json] = rowPattern.exec(line) ?? [];
    if (table && json) {
      count++;
      yield { table, json };
    } else {
      stated = trailerPattern.exec(line)?.[1];
      if (!stated) throw unreadable(`It is damaged: line ${count + 2} is not a row.`);
    }
  }
  if (!stated) throw cutOff();
  if (Number(stated) !== count) throw unreadable(`It is damaged: it has ${count} of its ${stated} rows.`);
}

/** Not `readline`, which has no limit, and in newer versions of Node also breaks at a U+2028 inside a value. */
async function* linesOf(file: Readable): AsyncGenerator<string, void> {
  let [parts, bytes]: [Buffer[], number] = [[], 0];
  try {
    for await (const chunk of pipeline(
      file,
      createGunzip({ chunkSize: zipChunkBytes }),
      () => {},
    ) as AsyncIterable<Buffer>) {
      let start = 0;
      for (let end; (end = chunk.indexOf(newline, start)) >= 0; start = end + 1) {
        yield Buffer.concat([...parts, chunk.subarray(start, end)]).toString();
        [parts, bytes] = [[], 0];
      }
      parts.push(chunk.subarray(start));
      if ((bytes += chunk.length - start) > longestLineBytes) throw foreign();
    }
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'Z_BUF_ERROR') throw cutOff();
    if (message === 'incorrect header check')
      throw unreadable('It is not a Signalbox backup, which is gzipped.');
    throw code?.startsWith('Z_') ? unreadable(`It is damaged: ${message}.`) : error;
  }
}
