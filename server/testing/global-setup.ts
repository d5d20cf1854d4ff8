import { rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { dropDatabases } from './postgres';

/** A folder that is removed when the run ends. */
export const scratchOfRun = () => join(tmpdir(), process.env.SIGNALBOX_TEST_RUN);

export default function setup() {
  process.env.SIGNALBOX_TEST_RUN = `signalbox_test_${process.pid}`;
  return async () => {
    await dropDatabases();
    rmSync(scratchOfRun(), { recursive: true, force: true });
  };
}
