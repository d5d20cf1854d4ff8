import { limits } from '../../../server/model/limits';
import { clip, jsonBytes } from '../../../server/model/text';
import type { NewDiff } from '../../../server/model/workspace';
import type { RunResult } from './workspace';

const namesBytes = limits.valueBytes / 8;

/** An attempt's result with what it changed, within the limit of a result. */
export function withChanges(result: RunResult, { branch, base, commit, files, fileCount }: NewDiff) {
  let room = namesBytes;
  const names = files.map(({ path }) => path).filter((path) => (room -= jsonBytes(path) + 1) > 0);
  const changes = { branch, base, commit, files: names, ...(names.length < fileCount && { fileCount }) };

  let whole = { ...result, changes };
  while (jsonBytes(whole) > limits.valueBytes)
    whole = { ...whole, output: clip(whole.output, Math.floor(whole.output.length * 0.8)), truncated: true };
  return whole;
}
