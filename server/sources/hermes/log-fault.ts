import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Card } from './cards';
import { readTail } from './read-tail';

const tailBytes = 16 * 1024;
const lastLines = 40;

/** A task's id that can name its log without leaving the folder. */
export const plainName = /^[\w-][\w.-]*$/;

const runStart = /^Query: work kanban task.*$/m;
const farewell =
  /^(Resume this session|hermes (--resume|-c)\b|(Session|Title|Duration|Messages|session_id):|\[kanban-)/;
const statesFault =
  /error|exception|fatal|failed|denied|not found|unknown|invalid|no such|no space|out of memory|exceeded|HTTP [45]\d\d/i;

/** The board says of such a run only how its process ended. */
function lastCrash({ row, runs }: Card) {
  if (row.status === 'done' || row.status === 'archived') return undefined;
  const run = runs.findLast(({ outcome }) => outcome);
  return run?.outcome === 'crashed' || run?.outcome === 'rate_limited' ? run : undefined;
}

/** The line of a worker's log that says why its last run crashed. One log holds all of a task's runs. */
export function faultInLog(folder: string | undefined, card: Card): string | undefined {
  const crash = lastCrash(card);
  if (!folder || !crash || !plainName.test(card.id)) return undefined;
  const text = stripVTControlCharacters(readTail(join(folder, `${card.id}.log`), tailBytes) ?? '');
  const runs = text.split(runStart);
  const crashed = card.row.status === 'running' && runs.length > 2 ? runs.at(-2) : runs.at(-1);
  const lines = (crashed ?? '')
    .split(/[\r\n]+/)
    .map((line) => line.replace(/^[^\p{L}\p{N}[/"']+/u, '').trim())
    .filter((line) => line !== '' && !farewell.test(line))
    .slice(-lastLines);
  // A program that exits with an error says why last, in whatever words. One that is killed says nothing.
  const exited = /exited with code/.test(crash.error ?? '');
  return lines.findLast((line) => statesFault.test(line)) ?? (exited ? lines.at(-1) : undefined);
}

/** The log's line, then what the board knows, without the process id that would tell like faults apart. */
export function withLogFault(error: string, fault: string | undefined): string {
  if (!fault) return error;
  const ending = /protocol violation/.test(error)
    ? 'exited without finishing'
    : error.replace(/^pid \d+ /, '').replace(/ \(quota wall\).*/, '');
  return `${fault} (worker ${ending})`;
}
