import { plural } from '../../model/text';
import type { History, Log } from './log';
import { replay } from './replay';
import type { Agent, Call, Run } from './run';
import { faultOf } from './steps';

/** Rebuilds a run from its steps, and adds the texts that its message histories still hold. */
export function readRun(log: Log): Run {
  const run = replay(log);
  for (const agent of run.agents) {
    const { delegation, scope } = agent;
    const history = delegation
      ? log.sub_agent_message_history_sessions[scope]
      : log.main_agent_message_history;
    const exchanges = exchangesOf(history?.message_history ?? []);
    addTexts(agent, exchanges);
    // The only record of what a sub-agent reported to a turn that was then discarded.
    if (delegation && agent.summedUp) delegation.output ??= exchanges.at(-1)?.answer ?? null;
    agent.limit ??= unloggedLimit(agent, run.allowedRollbacks);
  }
  return run;
}

interface Exchange {
  answer: string;
  results: string[];
}

function exchangesOf(messages: History['message_history']): Exchange[] {
  const exchanges: Exchange[] = [];
  for (const { role, content } of messages) {
    const parts = (Array.isArray(content) ? content : [{ text: content }]) as ({ text?: unknown } | null)[];
    const text = parts.flatMap((part) => (typeof part?.text === 'string' ? part.text : [])).join('\n');
    if (role !== 'assistant') exchanges.at(-1)?.results.push(text);
    else if (text !== '') exchanges.push({ answer: text, results: [] });
  }
  return exchanges;
}

/**
 * The history holds the kept turns in order. Where the two disagree this stops, so that no turn gets
 * another's text.
 */
function addTexts({ turns, summedUp }: Agent, exchanges: Exchange[]): void {
  const kept = turns.filter(({ state }) => state === 'kept');
  for (const [index, turn] of kept.entries()) {
    const exchange = exchanges[index];
    if (!exchange || !turn.calls.every(({ tool }) => exchange.answer.includes(tool))) return;
    turn.text = exchange.answer;
    // The request for a summary takes the place of the last results.
    const [results] = summedUp && turn === kept.at(-1) ? [] : exchange.results;
    if (results !== undefined) assignResults(results, turn.calls);
  }
}

/** A turn's results are joined by line breaks, so they can be told apart only where each is one line. */
function assignResults(results: string, calls: Call[]): void {
  const each = calls.length === 1 ? [results] : results.split('\n');
  const last = calls.at(-1);
  if (each.length === calls.length) calls.forEach((call, index) => (call.output = each[index]));
  else if (last) last.output = { resultsOfAllCallsInTheTurn: results };
}

export const isFaulty = ({ error, output }: Call) =>
  error !== null || (typeof output === 'string' && faultOf(output) !== null);

/**
 * At its limit MiroThinker accepts a bad tool result without logging that, and versions before December 2025
 * had no limit. Either way the turn after the last allowed rollback went wrong too.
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
