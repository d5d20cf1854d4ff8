import type { Cap } from '../../engine/readers/caps';
import type { FoundObstacle } from '../../engine/readers/claimable';
import type { Outcome } from '../../model/attempt';
import type { ProviderRefusal } from '../../platform/generated/client';
import type * as Table from '../../platform/generated/client';
import type { SourceFacts, TaskFacts } from '../../sources/mirror';
import type { Agents } from './load-agents';
import type { ScheduleRow } from './load-schedules';
import type { ApprovalRow } from './load-approvals';

export type TaskRow = Pick<
  Table.Task,
  | 'id'
  | 'title'
  | 'queue'
  | 'daemonName'
  | 'state'
  | 'stateSince'
  | 'blockCause'
  | 'blockReason'
  | 'heldUntil'
  | 'trial'
  | 'briefId'
  | 'concurrencyKey'
  | 'concurrencyLimit'
  | 'consecutiveFailures'
  | 'attemptCount'
  | 'budgetUsed'
  | 'fruitlessAttempts'
  | 'deaths'
  | 'leaseMs'
  | 'timeoutMs'
  | 'lastError'
  | 'questionedBy'
  | 'rootId'
  | 'sourceId'
  | 'externalId'
  | 'externalStatus'
> & {
  external: TaskFacts | null;
  failedForGood?: boolean;
  /** It has failed for good, and the task that spawned it may be about to make it an optional dependency. */
  mayYetBeOptional?: boolean | null;
  /** What keeps a ready task from being claimed. */
  obstacle: FoundObstacle | null;
  /** The store that a daemon must have to claim it, and the task whose branch or conversation there is the reason. */
  storeId: string | null;
  storeOwnerId: string | null;
  /** When a ready task became due, or will. */
  dueAt: Date;
  /** For a ready task whose concurrency key is free, about when another task last let go of it. */
  keyUsedAt: Date | null;
  /** When the attempts that gave no result began, if there are enough of them for a loop. */
  loopSince: Date | null;
};

export type StoreRow = Pick<Table.Store, 'id' | 'kind' | 'host' | 'path'>;

export interface DependencyRow {
  taskId: string;
  dependsOnId: string;
  /** The dependency's title, if it was cancelled. */
  cancelledTitle: string | null;
}

/** A task, and an unfinished one that it spawned. */
export interface ChildRow {
  taskId: string;
  childId: string;
}

/** An open task that follows a chain of its like, which all gave one result. */
export interface ChainRow {
  taskId: string;
  length: number;
  /** The start of that result's JSON, and a digest of all of it. */
  result: string;
  digest: string;
  since: Date;
}

/** The last request for changes to a task on whose result finished work rests. */
export interface RejectionRow {
  taskId: string;
  author: string;
  text: string;
  at: Date;
  /** The rejected result is still the task's result. */
  stands: boolean;
}

export interface AttemptRow {
  taskId: string;
  outcome: Outcome | null;
  startedAt: Date;
  endedAt: Date | null;
  leaseMs: number;
  leaseExpiresAt: Date;
  progressAt: Date | null;
  progressNote: string | null;
  daemonId: string | null;
  daemonName: string | null;
  generation: number | null;
  host: string | null;
}

/** A task that a trial released, with its last attempt that has ended since then. */
export interface TriedTask {
  id: string;
  title: string;
  state: Table.TaskState;
  triedAt: Date;
  outcome: Outcome | null;
  error: string | null;
}

export type RollbackRow = Pick<Table.Rollback, 'at' | 'cause' | 'detail' | 'falseDuplicate'> & {
  taskId: string;
};

export type DaemonRow = Pick<
  Table.Daemon,
  | 'id'
  | 'name'
  | 'generation'
  | 'queues'
  | 'host'
  | 'storeId'
  | 'version'
  | 'createdAt'
  | 'askedAt'
  | 'capacity'
  | 'lastSeenAt'
  | 'lostAt'
  | 'stoppedAt'
  | 'supersededAt'
  | 'drainingSince'
  | 'drainDeadlineAt'
  | 'drainReason'
  | 'drainRestart'
  | 'signalsWaitForTask'
> & {
  sickIn: string[];
  /** When its last attempt ended. Read only if one of its queues has ready tasks. */
  lastEndedAt: Date | null;
  /** How many generations of its name began within the flapping window, and when the first did. */
  starts: number;
  firstStartAt: Date | null;
};

export type SignalRow = Pick<
  Table.Signal,
  | 'id'
  | 'kind'
  | 'from'
  | 'state'
  | 'toDaemonId'
  | 'toQueue'
  | 'toTaskId'
  | 'stale'
  | 'deliveries'
  | 'pokes'
  | 'createdAt'
> & {
  /** The name that it is addressed to, or that of the generation. */
  daemonName: string | null;
  /** The name of the idle daemon that keeps it for its next task. */
  keptBy: string | null;
};

export type WaitRow = Pick<Table.Wait, 'taskId' | 'kind' | 'signalId' | 'createdAt'> & {
  /** When it runs again by itself, if no signal has come. */
  wakesAt: Date | null;
};

export interface PauseRow {
  queue: string;
  since: Date;
  until: Date | null;
  cause: Table.PauseCause;
  reason: string;
}

export interface ReachedCaps {
  /** For each task that is blocked by a cap, the one that it has reached, if it still has. */
  ofTask: Map<string, Cap | undefined>;
  ofQueue: Map<string, Cap>;
  /** When each of those queues made its last call. */
  lastCallAt: Map<string, Date>;
}

export interface SourceRow {
  id: string;
  kind: string;
  name: string;
  asOf: Date;
  facts: SourceFacts;
  /** The path or URL of a live source. */
  path: string | null;
  /** Why no action on its work can be applied from here. */
  readOnly: string | null;
  /**
   * Why the source cannot be read. Its tasks are judged as of the last read, so the fault gets a snapshot of its own,
   * as of now.
   */
  fault?: string;
}

/** An attempt whose work went on after its lease had ended. */
export interface LateRow extends Pick<Table.Attempt, 'taskId' | 'leaseMs' | 'startedAt' | 'leaseExpiresAt'> {
  endedAt: Date;
  lateAt: Date;
}

export interface DaemonFaults {
  sicknesses: Table.Sickness[];
  late: LateRow[];
}

/** How long a queue's latest completed attempts took. Nine in ten took at most `slowMs`. */
export interface UsualRow {
  queue: string;
  count: number;
  medianMs: number;
  slowMs: number;
}

/** What came to an address and what it finished, in one half of a recent window. */
export interface FlowRow extends Pick<TaskRow, 'queue' | 'daemonName'> {
  since: Date;
  added: number;
  finished: number;
  /** The oldest of the tasks that were finished. */
  oldestId: string | null;
}

export interface ProgressRow {
  taskId: string;
  note: string;
}

export interface Pace {
  usual: UsualRow[];
  flows: FlowRow[];
  /** The recent notes of the tasks that have run long. */
  progress: ProgressRow[];
}

/** The part of a snapshot that mirrored sources lack. */
export interface Fleet extends Agents, DaemonFaults, Pace {
  /** The newest generation of each name. */
  daemons: DaemonRow[];
  /** The open ones that are stale, awaited, or addressed to a task or a lost daemon. No other can be a cause. */
  signals: SignalRow[];
  waits: WaitRow[];
  children: ChildRow[];
  /** The ready tasks that need a concurrency key which a task that spawned them holds. */
  keyChildren: ChildRow[];
  /** The running tasks with a key that are in a finding. It is known only once the rules have been tried. */
  stuckHolderIds: string[];
  chains: ChainRow[];
  rejections: RejectionRow[];
  approvals: ApprovalRow[];
  pauses: PauseRow[];
  schedules: ScheduleRow[];
  /** The tasks whose calls a provider is refusing, with the latest refusal last. */
  refusals: ProviderRefusal[];
  reachedCaps: ReachedCaps;
  stores: StoreRow[];
  /** The end of the last pass that succeeded, or if none has, the start of the first. */
  sweptAt: Date | null;
  sweepError: string | null;
  /** When the server last came back from an outage. */
  resumedAt: Date | null;
  /** When an operator last re-targeted or resumed anything, if that was among the latest actions. */
  reroutedAt: Date | null;
}

export const noFleet: Fleet = {
  daemons: [],
  signals: [],
  waits: [],
  children: [],
  keyChildren: [],
  stuckHolderIds: [],
  questions: [],
  loops: [],
  chains: [],
  rejections: [],
  approvals: [],
  pauses: [],
  schedules: [],
  refusals: [],
  reachedCaps: { ofTask: new Map(), ofQueue: new Map(), lastCallAt: new Map() },
  stores: [],
  sicknesses: [],
  late: [],
  usual: [],
  flows: [],
  progress: [],
  sweptAt: null,
  sweepError: null,
  resumedAt: null,
  reroutedAt: null,
};

/** Everything that findings are drawn from, for our own work or for one source. It holds no history. */
export interface OpenWork extends Fleet {
  source: SourceRow | null;
  /**
   * Of our own tasks, those that `select-tasks.ts` chooses. Of a source's, the unfinished ones and those that can still
   * raise a finding. Oldest first, like every list here.
   */
  tasks: TaskRow[];
  dependencies: DependencyRow[];
  /** The open attempts, and the last few of each task that may be looping. */
  attempts: AttemptRow[];
  /** The rollbacks of each task's last attempt. */
  rollbacks: RollbackRow[];
}

/** How many of a task's attempts are read to judge whether it is looping. */
export const rhythmAttempts = 6;
/** How many of a task's attempts a finding shows. */
export const shownAttempts = 12;
