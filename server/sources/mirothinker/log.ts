import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { upToFirstFaults } from '../../model/first-faults';
import { parseKeepingDigits } from '../../model/json';
import { storable } from '../../platform/storable';
import { unreadable } from '../source-file';

// Not `catch`, which describes each fault before it drops it, and takes seconds over a million of them.
const Anything = z.unknown().optional();
const Text = Anything.transform((value) => (typeof value === 'string' ? value : ''));
const fieldsOf = (value: unknown) =>
  typeof value === 'object' && value !== null && !Array.isArray(value)
    ? (value as Record<string, unknown>)
    : {};
const Fields = Anything.transform(fieldsOf);

/** MiroThinker writes UTC+8, and leaves the offset out. */
const Time = Text.transform((text) => {
  const local = /^\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?$/.test(text);
  const time = z.iso.datetime({ offset: true }).safeParse(text.replace(' ', 'T') + (local ? '+08:00' : ''));
  return time.success && time.data >= '1971' && time.data < '2200' ? new Date(time.data) : null;
});

/** An empty array until the agent has said something. */
const History = Fields.transform(({ message_history: messages }) => ({
  message_history: Array.isArray(messages) ? messages.map(fieldsOf) : [],
}));
export type History = z.infer<typeof History>;

/** `env_info` can name internal hosts, so only its model is read. */
const Log = z.object({
  task_id: z.union([z.string().min(1), z.number().transform(String)], 'Required'),
  status: Text,
  start_time: Time.pipe(z.date('Must be a time such as 2026-04-01 09:30:00')),
  end_time: Time,
  input: z.object({ task_description: Text }).catch({ task_description: '' }),
  final_boxed_answer: Text,
  final_judge_result: Text,
  error: Text,
  log_dir: Text,
  env_info: z
    .object({ llm_provider: Text, llm_model_name: Text })
    .catch({ llm_provider: '', llm_model_name: '' }),
  main_agent_message_history: History,
  sub_agent_message_history_sessions: z.record(z.string(), History).catch({}),
  step_logs: z.array(z.object({ step_name: z.string(), message: Text, timestamp: Time, metadata: Fields })),
});
export type Log = z.infer<typeof Log>;

/** Python writes these bare. A string cannot hold a line break, so one that ends its line is outside any. */
const nonFinite = /(?<=\s)(NaN|-?Infinity)(?=,?\r?\n)/g;

export function readLog(text: string, mask = (text: string) => text): Log {
  let json: unknown;
  try {
    json = parseKeepingDigits(text.replace(nonFinite, '"$&"'));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw unreadable(
      `The log is cut off or is not JSON: ${error.message.replace(/\s+/g, ' ')}. MiroThinker rewrites a log while its run lasts, so try again.`,
    );
  }

  const { data: log, error } = Log.safeParse(upToFirstFaults(Log, json));
  const snakeCase = log?.step_logs.length && log.step_logs.every((step) => /^\w+$/.test(step.step_name));
  if (snakeCase || (json as { task_name?: unknown } | null)?.task_name !== undefined)
    throw unreadable("It is a MiroFlow log. Its format is not MiroThinker's, and is not supported.");
  if (log) return storable(log, mask);

  const [issue] = error.issues.map(({ path, message }) => `${toDotPath(path) || 'the file'}: ${message}`);
  throw unreadable(`It is not a MiroThinker log. ${issue}.`);
}
