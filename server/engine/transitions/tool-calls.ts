import { essenceOfInput, essenceOfResult, quoteCall, quoteResult } from '../../model/call-likeness';
import { limits } from '../../model/limits';
import { blocked } from '../../model/settle';
import {
  describeLoop,
  isGoingOn,
  longest,
  type Loop,
  loopOf,
  noCalls,
  type RecentCalls,
  type SeenCall,
  withCall,
} from '../../model/tool-loop';
import { Prisma } from '../../platform/generated/client';
import { sha256 } from '../../platform/secrets';
import type { Tx } from '../../platform/transaction';
import { lockAttempts } from './attempt-rows';
import { endAttempts } from './end-attempts';

/** A tool call that has ended, with its secrets masked. What was not recorded is undefined. */
export interface ToolCall {
  /** Who saw it: the gateway, a source of spans, or the turns of one scope. */
  seenBy: string;
  id?: string | undefined;
  name: string;
  input: unknown;
  result: unknown;
  endedMs?: number;
}

const rememberedIds = 32;
const rememberedSequences = 8;

/**
 * Follows an open attempt's tool calls, and stops it at its task's `loopLimit`. Call it before noting the progress
 * that came with them. Each source's calls are a sequence of their own and the longest loop counts, so a call that two
 * of them see counts once, although they name it differently and neither knows the other's id for it.
 */
export async function noteToolCalls(tx: Tx, attemptId: string, calls: ToolCall[]): Promise<void> {
  if (calls.length === 0) return;
  const [stored] = await tx.db.$queryRaw<
    { recentCalls: [string, RecentCalls][] | null; loop: Loop | null; loopLimit: number }[]
  >`
    SELECT a."recentCalls", a.loop, t."loopLimit" FROM attempt a JOIN task t ON t.id = a."taskId"
    WHERE a.id = ${attemptId} AND a.outcome IS NULL AND t."sourceId" IS NULL FOR NO KEY UPDATE OF a`;
  if (!stored) return;

  const sequences = new Map(stored.recentCalls);
  for (const call of calls) {
    const recent = sequences.get(call.seenBy) ?? noCalls;
    const id = call.id === undefined ? [] : [sha256(call.id).slice(0, 10)];
    if (id.some((id) => recent.ids.includes(id))) continue;
    const ids = [...recent.ids, ...id].slice(-rememberedIds);
    sequences.delete(call.seenBy);
    sequences.set(call.seenBy, { ...withCall(recent, toSeen(call, tx.now)), ids });
  }
  const kept = [...sequences].slice(-rememberedSequences);
  const loop = longest(
    kept.flatMap(([, recent]) => loopOf(recent) ?? []).filter((loop) => isGoingOn(loop, tx.now)),
  );
  await tx.db.$executeRaw`
    UPDATE attempt SET "recentCalls" = ${JSON.stringify(kept)}::text::jsonb,
      loop = ${loop && JSON.stringify(loop)}::text::jsonb, "repeatedAt" = ${loop && new Date(loop.lastMs)}::timestamptz
    WHERE id = ${attemptId}`;

  if (Math.max(loop?.rounds ?? 0, stored.loop?.rounds ?? 0) >= limits.loopRounds) tx.hint('changed:tasks');
  if (loop && stored.loopLimit > 0 && loop.rounds >= stored.loopLimit) await stop(tx, attemptId, loop);
}

function toSeen({ name, input, result, endedMs }: ToolCall, now: Date): SeenCall {
  const essence = () => JSON.stringify([name, essenceOfInput(input), essenceOfResult(result)]);
  return {
    likeness: input === undefined ? null : sha256(essence()).slice(0, 16),
    hasResult: result !== undefined,
    call: quoteCall(name, input),
    result: quoteResult(result),
    endedMs: endedMs ?? now.getTime(),
    seenMs: now.getTime(),
  };
}

/** This takes the task's lock after the attempt's, against the order. It is rare, and a deadlock is run again. */
async function stop(tx: Tx, attemptId: string, loop: Loop): Promise<void> {
  const reason = `It made ${describeLoop(loop)}: ${loop.cycle.map(({ call }) => call).join(', then ')}`;
  const attempts = await lockAttempts(tx, Prisma.sql`a.id = ${attemptId}`);
  await endAttempts(
    tx,
    attempts.map((attempt) => ({
      attempt,
      outcome: 'revoked',
      error: reason,
      placement: blocked('tool_loop', reason),
      actor: 'signalbox',
    })),
  );
}
