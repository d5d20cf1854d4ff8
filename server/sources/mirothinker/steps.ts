import type { RollbackCause } from '../../model/turn';
import type { Log } from './log';

/** What a step of the log means, in any of the wordings that MiroThinker has used. */
export type Step =
  | { kind: 'usage'; input: number; output: number; running: boolean }
  | { kind: 'model'; turn: number | null; label: string; error: string | null }
  | { kind: 'silence' }
  | { kind: 'call'; tool: string; key: string | null; arguments: unknown }
  | { kind: 'outcome'; error: string | null }
  | { kind: 'returned'; tool: string; error: string | null }
  | { kind: 'rollback'; cause: RollbackCause; tool?: string; key?: string; result?: string; allowed?: number }
  | { kind: 'limit'; duplicate: boolean }
  | { kind: 'delegation'; session: string; agent: string; subtask: string }
  | { kind: 'loopEnd' | 'sessionEnd' | 'modelNote' | 'other' };

export const delegationTool = 'search_and_browse';

const keyArguments = new Map([
  ['google_search', ['q']],
  ['sogou_search', ['Query']],
  ['sougou_search', ['Query']],
  ['scrape_website', ['url']],
  ['scrape_and_extract_info', ['url', 'info_to_extract']],
  [delegationTool, ['subtask']],
]);

/** The key by which MiroThinker judges duplicates. Other tools have none. */
export function keyOf(tool: string, given: unknown): string | null {
  const values = keyArguments
    .get(tool)
    ?.map((name) => (given as Record<string, unknown> | null)?.[name] ?? '');
  return values?.every((value) => typeof value === 'string') ? [tool, ...values].join('_') : null;
}

const limitSteps = [
  'allow duplicate',
  'allow error feedback',
  'end after max rollbacks',
  'too many rollbacks',
];
const failureSteps = ['tool call failed', 'tool execution error', 'fallback failed'];

/** `byMain` is true of a step that only the main agent can have written. */
export function readStep(step: Log['step_logs'][number]): Step & { byMain: boolean } {
  const [actor = '', ...parts] = step.step_name.replace(/^\P{ASCII}+\s*/u, '').split(' | ');
  const meaning = meaningOf(actor, parts, step);
  // Until December 2025 a sub-agent's rollbacks were written under the main agent's name.
  return { ...meaning, byMain: /^main agent$/i.test(actor) && meaning.kind !== 'rollback' };
}

function meaningOf(actor: string, parts: string[], { message, metadata }: Log['step_logs'][number]): Step {
  const what = parts.at(-1)?.toLowerCase() ?? '';
  if (actor === 'LLM') return (what === 'token usage' && readUsage(message)) || { kind: 'modelNote' };
  if (actor === 'ToolManager') {
    const tool = what === 'tool call start' && /to call tool '(.*)'/s.exec(message)?.[1];
    const given = metadata.arguments ?? null;
    if (tool) return { kind: 'call', tool, key: keyOf(tool, given), arguments: given };
    if (what === 'fallback success') return { kind: 'outcome', error: null };
    return failureSteps.includes(what) ? { kind: 'outcome', error: message } : { kind: 'other' };
  }

  if (what === 'rollback' || (what === 'llm call' && /Rollback one round\.\s*$/.test(message)))
    return readRollback(message);
  if (what.startsWith('llm call')) {
    const label = parts.slice(0, -1).join(' | ');
    const turn = Number(/^Turn: (\d+)$/i.exec(label)?.[1] ?? NaN);
    if (what !== 'llm call' || message.startsWith('completed successfully'))
      return {
        kind: 'model',
        turn: Number.isNaN(turn) ? null : turn,
        label,
        error: what === 'llm call' ? null : message,
      };
    return { kind: /^(No valid response|LLM call failed)/.test(message) ? 'silence' : 'other' };
  }
  if (what === 'tool call') {
    const [, tool, error] = /^Tool (\S+) (?:completed in|failed to execute: (.*))/s.exec(message) ?? [];
    if (tool) return { kind: 'returned', tool, error: error ?? null };
  }
  if (limitSteps.includes(what)) return { kind: 'limit', duplicate: what === 'allow duplicate' };
  if (what === 'session start') {
    const text = (value: unknown) => (typeof value === 'string' ? value : '');
    // MiroThinker adds a fixed sentence after a blank line. The key is made of what comes before it.
    const subtask = text(metadata.subtask).replace(/\n\n[^\n]*$/, '');
    return { kind: 'delegation', session: text(metadata.session_id) || actor, agent: actor, subtask };
  }
  if (what === 'session end') return { kind: 'sessionEnd' };
  return { kind: /^(main loop completed|max turns reached|final summary)/.test(what) ? 'loopEnd' : 'other' };
}

function readUsage(message: string): Step | null {
  const [, input, written, read, output] =
    /^Input: (\d+), (?:Cache: (\w+)(?:\+(\w+))?, )?Output: (\d+)/.exec(message) ?? [];
  if (!input) return null;
  // Anthropic counts cached tokens apart. Everywhere else in a trace they are part of the input.
  const cached = (Number(written) || 0) + (Number(read) || 0);
  return {
    kind: 'usage',
    input: Number(input) + cached,
    output: Number(output),
    running: written === undefined,
  };
}

function readRollback(message: string): Step {
  const limit = /Consecutive rollbacks: \d+\/(\d+), Total attempts: \d+\/\d+$/.exec(message)?.[1];
  // The logged limit is exclusive: "3/5" means that 4 rollbacks in a row are allowed.
  const rollback = { kind: 'rollback', allowed: limit ? Number(limit) - 1 : undefined } as const;

  // A key is not escaped, so it ends at the last place where it can.
  const [, named, name, key] =
    /^Duplicate (?:tool |sub-agent )?query detected - (tool|agent): ([^,]*), query: '(.*)'(?=, previous count|$)/s.exec(
      message,
    ) ?? [];
  if (named) return { ...rollback, cause: 'duplicate', tool: named === 'agent' ? delegationTool : name, key };

  const [, wording, tool, result = ''] =
    /^(Tool result|Unknown tool) error - tool: ([^,]*)(?:, (?:result|error): '(.*)')?/s.exec(message) ?? [];
  if (wording) {
    const cause = wording === 'Unknown tool' ? 'unknown_tool' : (faultOf(result) ?? 'empty_result');
    return { ...rollback, cause, tool, result };
  }

  if (message.startsWith('Duplicate')) return { ...rollback, cause: 'duplicate' };
  if (message.startsWith('LLM refused')) return { ...rollback, cause: 'refusal' };
  return { ...rollback, cause: /^(Tool call format|The format)/.test(message) ? 'format' : 'other' };
}

/** The cause for which MiroThinker would roll back a turn that got this result. */
export function faultOf(result: string): RollbackCause | null {
  if (result.startsWith('Unknown tool:')) return 'unknown_tool';
  if (result.startsWith('Error executing tool')) return 'tool_error';
  return /^\{\s*"organic":\s*\[\s*\]/.test(result) ? 'empty_result' : null;
}
