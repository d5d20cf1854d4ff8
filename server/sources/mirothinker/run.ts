import type { RollbackCause } from '../../model/turn';

export interface Call {
  tool: string;
  key: string | null;
  arguments: unknown;
  at: Date;
  duplicate: boolean;
  /** Why it gave no result. MiroThinker does not count the key of such a call. */
  error: string | null;
  output: unknown;
}

export interface Turn {
  /** Counts the turns that its agent tried. */
  number: number;
  startedAt: Date;
  endedAt: Date | null;
  /** `failed`: the model gave no answer, or the run broke off. MiroThinker does not call that a rollback. */
  state: 'open' | 'kept' | 'discarded' | 'failed';
  /** What the model said, where the log still has it; or why the turn failed. */
  text: string | null;
  calls: Call[];
  rollback?: { cause: RollbackCause; detail: string; streak: number; falseDuplicate: boolean };
}

/** The main agent, or one run of a sub-agent. Each is a scope of its own for duplicates. */
export interface Agent {
  scope: string;
  name: string;
  /** The call that started a sub-agent. */
  delegation: Call | null;
  startedAt: Date;
  endedAt: Date | null;
  /** It has left its loop of turns, and been asked for a final summary. */
  summedUp: boolean;
  turns: Turn[];
  /** MiroThinker's own words for having hit its limit of rollbacks in a row. */
  limit: { at: Date; detail: string } | null;
}

export interface ModelCall {
  agent: Agent;
  /** Null for a summary, which is not a turn. */
  turn: Turn | null;
  label: string;
  startedAt: Date;
  endedAt: Date;
  tokens: { input: number; output: number } | null;
  error: string | null;
}

/** What happened in one run, including all that its message histories no longer show. */
export interface Run {
  /** The main agent comes first. */
  agents: [Agent, ...Agent[]];
  modelCalls: ModelCall[];
  /** How many rollbacks in a row this version of MiroThinker allows. */
  allowedRollbacks: number;
  lastStepAt: Date;
}
