import { limits } from './limits';

/** A tool call that has its result, as the rule compares and quotes it. */
export interface SeenCall {
  /** Equal for the same call with the same result. Null where its arguments were not recorded. */
  likeness: string | null;
  /** Whether its result was recorded. Calls with no known result could be polls of something that moves. */
  hasResult: boolean;
  call: string;
  result: string;
  /** When it ended by its sender's clock, and when it reached us, in milliseconds. */
  endedMs: number;
  seenMs: number;
}

/** What the rule remembers of one sequence of calls. */
export interface RecentCalls {
  /** The newest last. */
  calls: SeenCall[];
  /** For each length of cycle from 1, how many calls in a row were like the one that far back, and since when. */
  runs: { matches: number; sinceMs: number }[];
  /** Of the calls that have been counted, so that one that is reported again is not. */
  ids: string[];
}

export interface Loop {
  /** How many times in a row the cycle has been gone through. */
  rounds: number;
  cycle: Pick<SeenCall, 'call' | 'result'>[];
  sinceMs: number;
  lastMs: number;
}

export const noCalls: RecentCalls = { calls: [], runs: [], ids: [] };

/** The one rule for loops, whoever saw the call. Its cost does not grow with the calls that came before. */
export function withCall(recent: RecentCalls, call: SeenCall): RecentCalls {
  const last = recent.calls.at(-1);
  const gapMs = last ? Math.max(call.endedMs - last.endedMs, call.seenMs - last.seenMs) : 0;
  const before = gapMs < limits.pollingGapMs ? recent.calls : [];
  const runs = Array.from({ length: limits.loopCycle }, (_, index) => {
    const [earlier, run] = [before.at(-1 - index), recent.runs[index]];
    if (!earlier || call.likeness === null || earlier.likeness !== call.likeness)
      return { matches: 0, sinceMs: call.seenMs };
    return run?.matches ? { ...run, matches: run.matches + 1 } : { matches: 1, sinceMs: earlier.seenMs };
  });
  return { ...recent, calls: [...before, call].slice(-limits.loopCycle), runs };
}

/** The cycle that these calls have gone through most often, if any has come round. */
export function loopOf({ calls, runs }: RecentCalls): Loop | null {
  const loops = runs.flatMap(({ matches, sinceMs }, index) => {
    const length = index + 1;
    const latest = calls.slice(-length);
    if (matches < length || !latest.some(({ hasResult }) => hasResult)) return [];
    // From the call that began it, so that the quote stands still while the loop goes round.
    const start = (length - (matches % length)) % length;
    const cycle = [...latest.slice(start), ...latest.slice(0, start)];
    return {
      rounds: 1 + Math.floor(matches / length),
      cycle: cycle.map(({ call, result }) => ({ call, result })),
      sinceMs,
      lastMs: latest.at(-1)?.seenMs ?? sinceMs,
    };
  });
  return longest(loops);
}

export const longest = (loops: Loop[]) =>
  loops.reduce<Loop | null>((best, loop) => (best && best.rounds >= loop.rounds ? best : loop), null);

/** After a minute with no call, the next would begin a new count. */
export const isGoingOn = ({ lastMs }: Pick<Loop, 'lastMs'>, now: Date) =>
  now.getTime() - lastMs < limits.pollingGapMs;

/** "the same call 12 times in a row, with the same result". */
export const describeLoop = ({ cycle, rounds }: Loop) =>
  cycle.length === 1
    ? `the same call ${rounds} times in a row, with the same result`
    : `the same ${cycle.length} calls ${rounds} times in a row, with the same results`;
