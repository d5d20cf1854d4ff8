import * as z from 'zod';
import { findFault, isNoise } from '../../model/fault-line';
import { clip } from '../../model/text';
import type { LogStore } from '../live/log-store';
import type { Api } from './api';
import type { Mask } from './masking';
import type { Run } from './records';

const Page = z.object({ content: z.string() });
const Line = z.object({ stream: z.string(), chunk: z.string() });
type Line = z.infer<typeof Line>;

const pageBytes = 256 * 1024;

/** The size of its log, which always ends with a whole line. While it runs, Paperclip renews this once a minute. */
export const logSizeOf = ({ logBytes, lastOutputBytes }: Run) => logBytes ?? lastOutputBytes ?? 0;

/** A log has a JSON object on each line. One that the range cuts through is left out. */
async function readLines(api: Api, run: Run, from: number, to: number): Promise<Line[]> {
  if (to <= from) return [];
  const page = await api.find(`/heartbeat-runs/${run.id}/log?offset=${from}&limitBytes=${to - from}`, Page);
  return (page?.content ?? '').split('\n').flatMap((line) => {
    try {
      return Line.parse(JSON.parse(line));
    } catch {
      return [];
    }
  });
}

const textOf = (lines: Line[]) => lines.map(({ chunk }) => chunk).join('');

/** The line of a run's log that says why it failed. Its `error` gives only an exit code. */
export async function readFault(api: Api, run: Run, mask: Mask): Promise<string | undefined> {
  const size = logSizeOf(run);
  const lines = await readLines(api, run, Math.max(0, size - pageBytes), size);
  const [errors, output] = ['stderr', 'stdout'].map((stream) => {
    const own = lines.filter((line) => line.stream === stream && !line.chunk.startsWith('[paperclip]'));
    return findFault(mask(textOf(own)));
  });
  const found = (output?.rank ?? 0) > (errors?.rank ?? 0) ? output : errors;
  return found && !isNoise(found) ? clip(found.line) : undefined;
}

/** Copies what a run's log has gained. Of a long addition only the two ends are read. */
export async function copyLog(
  api: Api,
  run: Run,
  attempt: { id: string; number: number },
  mask: Mask,
  store: LogStore,
): Promise<void> {
  // An attempt whose number changes is stored anew, without its log.
  const name = `${attempt.id} ${attempt.number}`;
  const [from, size] = [(await store.positionOf(name))?.readBytes ?? 0, logSizeOf(run)];
  if (from >= size) return;
  const isLong = size - from > 2 * pageBytes;
  const [headEnd, tailStart] = isLong ? [from + pageBytes, size - pageBytes] : [size, size];
  const head = mask(textOf(await readLines(api, run, from, headEnd)));
  const tail = mask(textOf(await readLines(api, run, tailStart, size)));
  await store.append(
    name,
    attempt.id,
    { head, skippedBytes: tailStart - headEnd, tail },
    { file: run.id, readBytes: size },
  );
}
