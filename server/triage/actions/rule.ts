import type * as z from 'zod';
import type { LockedSignal } from '../../engine/transitions/signal-rows';
import type { LockedTask } from '../../engine/transitions/task-rows';
import type { ActionRequest } from '../../model/action';
import type { TargetKind } from '../../model/target-kind';
import type { Brief, Daemon, Finding, Queue } from '../../platform/generated/client';
import type { About, Tx } from '../../platform/transaction';

/** A request after parsing, with its defaults filled in. */
export type ActionInput = z.output<typeof ActionRequest>;

/** A drain belongs to a name, so a daemon comes with the newest generation of its name. */
export type LockedDaemon = Daemon & { newest: Daemon; sick: boolean };

export interface Rows extends Record<TargetKind, object> {
  task: LockedTask;
  signal: LockedSignal;
  daemon: LockedDaemon;
  queue: Queue;
  brief: Brief;
  finding: Finding;
}

/** What an action did to one target. */
export interface Effect<Memo = never> {
  detail: string;
  skipped?: boolean;
  /** What undo needs. It is stored as JSON. */
  memo?: Memo;
  /** Other records that changed along with the target. Each gets an event in its own trace. */
  sideEffects?: SideEffect[];
  /** For an undo: a sentence for each thing that is not as it was before the action. */
  differences?: string[];
  /** For a poke: the signal whose reply is the answer. */
  pokeId?: string;
}

export interface SideEffect {
  about: About;
  detail: string;
}

export const skip = (detail: string): Effect => ({ detail, skipped: true });

export interface UndoItem<Row, Memo> {
  row: Row;
  memo: Memo;
}

/**
 * What one type of action does to one kind of target. `apply` and `undo` give one effect for each row, in the
 * same order.
 */
export interface Rule<Row, Memo = never> {
  /** Why the action has nothing to do for this target. */
  whyNot?(row: Row, request: ActionInput): string | undefined;
  /** Why the action cannot be applied to a target together with these others. */
  whyNotAmong?(rows: Row[], request: ActionInput): (row: Row) => string | undefined;
  apply(tx: Tx, rows: Row[], request: ActionInput): Promise<Effect<Memo>[]>;
  /** `at` is the time of the action. */
  undo?(tx: Tx, items: UndoItem<Row, Memo>[], at: Date): Promise<Effect[]>;
}

export type Rules = { [Kind in TargetKind]?: Rule<Rows[Kind], unknown> };

export const sameTime = (a: Date | string | null, b: Date | string | null) =>
  a !== null && b !== null && new Date(a).getTime() === new Date(b).getTime();

export const timeOf = (stored: Date | string | null) => (stored === null ? null : new Date(stored));
