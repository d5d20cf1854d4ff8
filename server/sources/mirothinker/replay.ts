import type { Log } from './log';
import type { Agent, Call, ModelCall, Run, Turn } from './run';
import { delegationTool, keyOf, readStep, type Step } from './steps';

type StepOf<Kind extends Step['kind']> = Extract<Step, { kind: Kind }>;

/** An agent, with what must be remembered between its steps. */
interface Scope {
  agent: Agent;
  /** The open turn, under the number that the log gives it. */
  open: { turn: Turn; logged: number } | null;
  /** The call that has started and not yet returned. */
  pending: Call | null;
  streak: number;
  nextIsDuplicate: boolean;
  keptKeys: Set<string>;
  discardedKeys: Set<string>;
}

/** Follows the steps in their order in the file, since their times are only to the second. */
export function replay(log: Log): Run {
  const replayer = new Replayer(log.start_time);
  for (const step of log.step_logs) replayer.play(readStep(step), step.message, step.timestamp);
  if (log.status === 'success' || log.status === 'failed') replayer.finish(log.status === 'failed');
  return replayer.run;
}

class Replayer {
  readonly run: Run;
  private readonly main: Scope;
  private scope: Scope;
  private now: Date;
  /** A model call is logged when it returns. It began after the last step that was not about it. */
  private askedAt: Date;
  private tokens: ModelCall['tokens'] = null;
  private totals = { input: 0, output: 0 };
  private readonly scopeNames = new Set(['main']);

  constructor(start: Date) {
    this.now = this.askedAt = start;
    this.scope = this.main = this.newScope('main', 'main', null);
    this.run = { agents: [this.main.agent], modelCalls: [], allowedRollbacks: 4, lastStepAt: start };
  }

  play(step: Step & { byMain: boolean }, message: string, at: Date | null): void {
    if (at && at > this.now) this.run.lastStepAt = this.now = at;
    // A sub-agent that throws writes no `Session End`.
    if (step.byMain) this.leaveSubAgent('failed');
    this.apply(step, message);
    if (step.kind !== 'usage' && step.kind !== 'modelNote') this.askedAt = this.now;
  }

  finish(failed: boolean): void {
    const state = failed ? 'failed' : 'kept';
    this.leaveSubAgent(state);
    this.endTurn(state, failed ? 'The run failed during this turn.' : null);
    this.main.agent.endedAt = this.now;
  }

  private apply(step: Step, message: string): unknown {
    const { scope } = this;
    switch (step.kind) {
      case 'usage':
        return this.count(step);
      case 'model':
        return this.answer(step);
      case 'silence':
        return this.endTurn('failed', message);
      case 'call':
        return this.stage(step.tool, step.key, step.arguments);
      case 'outcome':
        return scope.pending && (scope.pending.error = step.error);
      case 'returned':
        return this.settle(step);
      case 'rollback':
        return this.rollBack(step, message);
      case 'limit':
        scope.nextIsDuplicate = step.duplicate;
        return (scope.agent.limit ??= { at: this.now, detail: message });
      case 'delegation':
        return this.delegate(step);
      case 'sessionEnd':
        return this.leaveSubAgent('kept');
      case 'loopEnd':
        scope.agent.summedUp = true;
        return this.endTurn('kept');
    }
  }

  private newScope(scope: string, name: string, delegation: Call | null): Scope {
    return {
      agent: {
        scope,
        name,
        delegation,
        startedAt: this.now,
        endedAt: null,
        summedUp: false,
        turns: [],
        limit: null,
      },
      open: null,
      pending: null,
      streak: 0,
      nextIsDuplicate: false,
      keptKeys: new Set(),
      discardedKeys: new Set(),
    };
  }

  private count({ input, output, running }: StepOf<'usage'>): void {
    const continues = running && input >= this.totals.input && output >= this.totals.output;
    const before = continues ? this.totals : { input: 0, output: 0 };
    if (running) this.totals = { input, output };
    this.tokens = {
      input: (this.tokens?.input ?? 0) + input - before.input,
      output: (this.tokens?.output ?? 0) + output - before.output,
    };
  }

  private answer({ turn: logged, label, error }: StepOf<'model'>): void {
    const { scope, tokens, askedAt, now } = this;
    // Until December 2025 a sub-agent logged each answer twice.
    if (!error && !tokens && scope.open?.logged === logged && scope.open.turn.calls.length === 0) return;

    this.endTurn('kept', null, askedAt);
    const turn = logged === null ? null : this.beginTurn(logged);
    if (error) this.endTurn('failed', error);
    this.run.modelCalls.push({
      agent: scope.agent,
      turn,
      label,
      startedAt: askedAt,
      endedAt: now,
      tokens,
      error,
    });
    this.tokens = null;
  }

  private beginTurn(logged: number): Turn {
    const { turns } = this.scope.agent;
    const number = turns.length + 1;
    const turn: Turn = {
      number,
      startedAt: this.askedAt,
      endedAt: null,
      state: 'open',
      text: null,
      calls: [],
    };
    turns.push(turn);
    this.scope.open = { turn, logged };
    return turn;
  }

  /** A step that needs a turn gets one, even from a log that lost the step which opened it. */
  private openTurn(): Turn {
    return this.scope.open?.turn ?? this.beginTurn(-1);
  }

  private endTurn(state: Turn['state'], text: string | null = null, endedAt = this.now): void {
    const { scope } = this;
    if (!scope.open) return;
    const { turn } = scope.open;
    Object.assign(turn, { state, text, endedAt });
    for (const key of keysRun(turn)) (state === 'kept' ? scope.keptKeys : scope.discardedKeys).add(key);
    if (state === 'kept') scope.streak = 0;
    scope.open = scope.pending = null;
  }

  private stage(tool: string, key: string | null, given: unknown): Call {
    const { scope, now: at } = this;
    const call = {
      tool,
      key,
      arguments: given,
      at,
      duplicate: scope.nextIsDuplicate,
      error: null,
      output: null,
    };
    this.openTurn().calls.push(call);
    scope.nextIsDuplicate = false;
    return (scope.pending = call);
  }

  /** A call that never reached a tool, for lack of a server say, is logged only as it returns. */
  private settle({ tool, error }: StepOf<'returned'>): void {
    const call = this.scope.pending ?? this.stage(tool, null, null);
    call.error = error ?? call.error;
    this.scope.pending = null;
  }

  private rollBack({ cause, tool, key, result, allowed }: StepOf<'rollback'>, detail: string): void {
    const { scope } = this;
    const turn = this.openTurn();
    // A key that ran earlier in this same turn makes a true duplicate, as it does in our own turns.
    const falseDuplicate =
      key !== undefined &&
      scope.discardedKeys.has(key) &&
      !scope.keptKeys.has(key) &&
      !keysRun(turn).includes(key);
    turn.rollback = { cause, detail, streak: ++scope.streak, falseDuplicate };
    this.run.allowedRollbacks = allowed ?? this.run.allowedRollbacks;

    const failedCall =
      tool !== undefined && result !== undefined && (scope.pending ?? this.stage(tool, null, null));
    if (failedCall) failedCall.output = result;
    this.endTurn('discarded');
    // Added once the turn's keys are counted, because it never ran.
    if (tool !== undefined && key !== undefined)
      turn.calls.push({
        tool,
        key,
        arguments: null,
        at: this.now,
        duplicate: true,
        error: null,
        output: null,
      });
  }

  private delegate({ session, agent, subtask }: StepOf<'delegation'>): void {
    this.leaveSubAgent('failed');
    const call = this.stage(delegationTool, keyOf(delegationTool, { subtask }), { subtask });
    const name = this.scopeNames.has(session) ? `${session} (${this.run.agents.length})` : session;
    this.scopeNames.add(name);
    this.scope = this.newScope(name, agent, call);
    this.run.agents.push(this.scope.agent);
  }

  private leaveSubAgent(state: 'kept' | 'failed'): void {
    if (this.scope === this.main) return;
    this.endTurn(state, state === 'failed' ? 'The sub-agent broke off during this turn.' : null);
    this.scope.agent.endedAt = this.now;
    this.scope = this.main;
  }
}

const keysRun = ({ calls }: Turn) => calls.flatMap(({ key, error }) => (key === null || error ? [] : key));
