import { readFile } from 'node:fs/promises';
import { plural } from '../../model/text';
import { sha256 } from '../../platform/secrets';
import { decodeUtf8 } from '../../platform/utf8';
import type { MirrorFormat } from '../format';
import { type Log, readLog } from './log';
import { readRun } from './read-run';
import type { Run } from './run';
import { translate } from './translate';

/** `step_logs` comes last, after histories of any length. `task_name` is MiroFlow's, which is refused by name. */
const ownKeys =
  /"(step_logs|final_boxed_answer|current_main_turn_id|main_agent_message_history|task_name)"\s*:/;
const firstKeys = /^\s*\{\s*"status"\s*:\s*"\w+",\s*"start_time"/;

export const logFormat: MirrorFormat = {
  label: 'a MiroThinker log',
  recognises: ({ head }) => /^\s*\{/.test(head) && (ownKeys.test(head) || firstKeys.test(head)),

  async read(file, mask) {
    const log = readLog(decodeUtf8(await readFile(file.path), 'The log'), mask);
    const run = readRun(log);
    return {
      // A benchmark starts the same task in several folders within one second.
      marks: [sha256(JSON.stringify([log.task_id, log.start_time, log.log_dir]))],
      summary: summaryOf(log, run),
      toMirror: (ids) => translate(log, run, ids),
    };
  },
};

function summaryOf({ status }: Log, { agents }: Run): string {
  const [{ turns }, ...subAgents] = agents;
  const rollbacks = agents.flatMap(({ turns }) => turns.flatMap(({ rollback }) => rollback ?? []));
  const falseDuplicates = rollbacks.filter(({ falseDuplicate }) => falseDuplicate).length;
  return [
    `${turns.filter(({ state }) => state === 'kept').length} of ${plural(turns.length, 'main turn')} kept`,
    plural(rollbacks.length, 'rollback'),
    falseDuplicates > 0 && plural(falseDuplicates, 'false duplicate'),
    subAgents.length > 0 && plural(subAgents.length, 'sub-agent run'),
    status === 'failed' ? 'the run failed' : status !== 'success' && 'still running',
  ]
    .filter(Boolean)
    .join(', ');
}
