import { plural } from '../../model/text';
import type { History, Log } from './log';
import { replay } from './replay';
import type { Agent, Call, Run } from './run';
import { faultOf } from './steps';

/** A run from its steps, with the words that its message histories still hold. */
export function readRun(log: Log): Run {
  const run = replay(log);
  for (const agent of run.agents) {
    const { delegation, scope } = agent;
    const history = delegation
      ? log.sub_agent_message_history_sessions[scope]
      : log.main_agent_message_history;
    const exchanges = exchangesOf(history?.message_history ?? []);
    quote(agent, exchanges);
    // The only record of what a sub-agent reported to a turn that was then discarded.
    if (delegation && agent.summedUp) delegation.output ??= exchanges.at(-1)?.said ?? null;
    agent.limit ??= unloggedLimit(agent, run.allowedRollbacks);
  }
  return run;
}

interface Exchange {
  said: string;
  heard: string[];
}

function exchangesOf(messages: History['message_history']): Exchange[] {
  const exchanges: Exchange[] = [];
  for (const { role, content } of messages) {
    const parts = (Array.isArray(content) ? content : [{ text: content }]) as ({ text?: unknown } | null)[];
    const text = parts.flatMap((part) => (typeof part?.text === 'string' ? part.text : [])).join('\n');
    if (role !== 'assistant') exchanges.at(-1)?.heard.push(text);
    else if (text !== '') exchanges.push({ said: text, heard: [] });
  }
  return exchanges;
}

/** The history holds the kept turns in order. Quoting stops where the two disagree, rather than misquote. */
function quote({ turns, summedUp }: Agent, exchanges: Exchange[]): void {
  const kept = turns.filter(({ state }) => state === 'kept');
  for (const [index, turn] of kept.entries()) {
    const exchange = exchanges[index];
    if (!exchange || !turn.calls.every(({ tool }) => exchange.said.includes(tool))) return;
    turn.text = exchange.said;
    // The request for a summary takes the place of the last results.
    const [heard] = summedUp && turn === kept.at(-1) ? [] : exchange.heard;
    if (heard !== undefined) share(heard, turn.calls);
  }
}

/** A turn's results are joined by line breaks, so they can be told apart only where each is one line. */
function share(results: string, calls: Call[]): void {
  const each = calls.length === 1 ? [results] : results.split('\n');
  const last = calls.at(-1);
  if (each.length === calls.length) calls.forEach((call, index) => (call.output = each[index]));
  else if (last) last.output = { resultsOfAllCallsInTheTurn: results };
}

export const isFaulty = ({ error, output }: Call) =>
  error !== null || (typeof output === 'string' && faultOf(output) !== null);

/**
 * At its limit MiroThinker lets a bad tool result through without a word, and versions before December 2025 had
 * no limit. Either way the turn after the last allowed rollback went wrong too.
 */
function unloggedLimit({ turns }: Agent, allowed: number): Agent['limit'] {
  const answered = turns.filter(({ state }) => state !== 'failed');
  const next = answered.find(
    (turn, index) =>
      answered[index - 1]?.rollback?.streak === allowed &&
      (turn.state === 'discarded' || turn.calls.some(isFaulty)),
  );
  const detail = `After ${plural(allowed, 'rollback')} in a row, the next turn went wrong too`;
  return next ? { at: next.endedAt ?? next.startedAt, detail } : null;
}
