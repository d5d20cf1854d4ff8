import type { z } from 'zod';
import type { ActionRequest, TargetKind } from '../model/action';
import type { Daemon, Queue } from '../platform/generated/client';
import type { About, Tx } from '../platform/transaction';
import type { LockedSignal } from '../transitions/signal-rows';
import type { LockedTask } from '../transitions/task-rows';

export type Order = z.output<typeof ActionRequest>;

/** A drain belongs to a name, so a daemon comes with the newest generation of its name. */
export type LockedDaemon = Daemon & { newest: Daemon };

export interface Rows extends Record<TargetKind, object> {
  task: LockedTask;
  signal: LockedSignal;
  daemon: LockedDaemon;
  queue: Queue;
}

/** What became of one target. */
export interface Effect<Memo = never> {
  detail: string;
  skipped?: boolean;
  /** What undo needs. It is stored as JSON. */
  memo?: Memo;
  /** What else it changed on this target's account, each for its own trace. */
  parts?: Part[];
}

export interface Part {
  about: About;
  detail: string;
}

export const skip = (detail: string): Effect => ({ detail, skipped: true });

export interface Undoing<Row, Memo> {
  row: Row;
  memo: Memo;
}

/** What one type of action does to one kind of target. Both moves answer in the order that they were asked. */
export interface Rule<Row, Memo = never> {
  /** Why the action has nothing to do for this target. */
  whyNot?(row: Row, order: Order): string | undefined;
  apply(tx: Tx, rows: Row[], order: Order): Promise<Effect<Memo>[]>;
  /** `at` is the time of the action. */
  undo?(tx: Tx, items: Undoing<Row, Memo>[], at: Date): Promise<Effect[]>;
}

export type Rules = { [Kind in TargetKind]?: Rule<Rows[Kind], unknown> };

export const sameTime = (a: Date | string | null, b: Date | string | null) =>
  a !== null && b !== null && new Date(a).getTime() === new Date(b).getTime();

export const timeOf = (stored: Date | string | null) => (stored === null ? null : new Date(stored));
