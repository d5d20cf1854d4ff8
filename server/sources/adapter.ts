import type { Dispatcher } from 'undici';
import type { ActionDraft, ActionResult, ActionType, Decision } from '../model/action';
import type { Advice, FindingCause } from '../model/finding';
import type { Attached, SystemLabel } from '../model/source';
import type { TargetKind } from '../model/target-kind';
import type { TaskState } from '../model/task';
import type { Clock } from '../platform/clock';
import type { Environment, Settings } from '../platform/settings';
import type { Format } from './format';
import type { LogStore } from './live/log-store';
import type { MirrorRows, SourceFacts } from './mirror';

/** All that Signalbox knows about one other system. It has whichever parts apply to that system. */
export interface Adapter {
  /** Stored as each source's `kind`, and the word in `signalbox attach KIND`. */
  kind: string;
  /** Reads the system's files, for `import` and `doctor`. */
  format?: Format;
  /** Follows the system while it runs, and acts on it. */
  live?: LiveSystem;
  /** Says what to do about its stuck work, in a snapshot as well as in a live source. */
  advisor?: Advisor;
}

export interface LiveSystem {
  /** The words that the console and the command line use for it. */
  label: Omit<SystemLabel, 'kind'>;
  /** What actions can be applied to. Its other mirrored records are read-only. */
  targets: Extract<TargetKind, 'task' | 'daemon'>[];
  /** The location that a user's variables name, for `signalbox attach` with none. */
  locationIn?: (environment: Environment) => string | undefined;
  /** Other names and paths by which `signalbox detach` knows a source. A snapshot has no path. */
  aliasesOf?: (source: { name: string; path: string | null }) => string[];
  /** Why this server can apply no action to the system, such as a missing program. */
  whyReadOnly?: (environment: Environment) => string | null;
  /**
   * Reads the system's settings, and throws a `StartupError` for a bad one. It does no I/O. Every HTTP call goes
   * through `outbound`.
   */
  configure: (environment: Environment, outbound: Dispatcher) => SystemClient;
}

/** A source that is attached. Its location is a path on the server's machine, or a URL. */
export interface LiveSource {
  id: string;
  name: string;
  location: string;
  /** The secret that it was attached with, for a system whose label names one. */
  credential?: string | null;
}

export interface FoundSource extends Pick<LiveSource, 'name' | 'location'> {
  /** The system's own unique id for it, by which it is recognised at another location. */
  identity?: string;
}

/** Here and below, a system that cannot be read is reported by throwing a `Refusal` that says why. */
export interface SystemClient {
  /**
   * The sources at a location, or at the default one. However it is spelt, each comes with the same location.
   * Those that are `known` may be left out. A location that can gain sources is given back as `parent`, and is
   * then searched again every few seconds.
   */
  find: (
    location?: string,
    options?: { known?: string[]; credential?: string },
  ) => Promise<Pick<Attached, 'skipped'> & { found: FoundSource[]; parent?: string }>;
  follow: (source: LiveSource) => Feed;
  /** Begins one action on any number of one source's targets. */
  act: (source: LiveSource & { facts: SourceFacts }, action: RequestedAction, clock: Clock) => SourceAction;
}

/** Reads one source again and again. It is replaced by a new one whenever its changes could not be stored. */
export interface Feed {
  /**
   * Called several times a second. Gives nothing if nothing has changed, but always gives its first reading. A feed
   * may spare its system by looking less often, unless the reading is `urgent`, as it is after an action.
   */
  readChanges: (urgent: boolean) => Promise<Changes | undefined>;
  /** Called once the changes are stored, so that the attempts which the logs belong to exist. */
  copyLogs?: (store: LogStore) => Promise<void>;
}

export interface Changes {
  /** The whole source, or with `replaces` only a part of it. Ids come from `mirrorIds(source.id)`. */
  rows: MirrorRows;
  /**
   * The same part as it was last given. Giving it spares the database a comparison of the whole source. A feed may
   * begin with parts, to show open work before a long history, if it gives the whole source once it has that.
   */
  replaces?: MirrorRows;
  facts: SourceFacts;
}

export type RequestedAction = Omit<ActionDraft, 'filter' | `${string}Ids`> & {
  reason?: string;
};

export interface SourceAction {
  /**
   * Reads a target from the system itself, since the mirror can be a moment behind, and changes nothing.
   * Gives the result at once if there is nothing to carry out. It is called for the preview and the checks,
   * and again just before carrying out.
   */
  plan: (target: { kind: TargetKind; externalId: string }) => Promise<Plan | SourceResult>;
  /** What the operator should know if the action is applied to any target. */
  warnings: () => string[];
  /** What the plans so far need a person to say. The choice comes back as the action's `decision`. */
  asks?: () => Decision | undefined;
}

export interface Plan {
  /** The target's present version, by the same rule as in the mirror. */
  version: number;
  /** What would be run or called, and what else that does. */
  preview: string;
  /** The action that undoes it, if the system has one, and a sentence on what that would not restore. */
  opposite?: { action: RequestedAction; lasting?: string };
  /** Makes the change, and then reads the system to see whether it took effect. */
  carryOut: () => Promise<SourceResult | Unconfirmed>;
}

/** A change that takes a while to show. The next target's is made meanwhile. */
export interface Unconfirmed {
  confirmed: Promise<SourceResult>;
}

export type SourceResult = Pick<ActionResult, 'outcome' | 'detail'> & { version?: number };

/** Judges from the mirror alone, so it needs neither the system nor the database. */
export interface Advisor {
  /** Applies the system's own rules. The general ones get only the tasks that it leaves unjudged. */
  judge?: (work: OpenMirroredWork, source: AdvisedSource) => Judgement;
  /** What the system's rules add to a finding of the general ones. Falsy entries are dropped. */
  evidence?: (finding: MirroredFinding, source: AdvisedSource) => Trouble['evidence'];
  /** What ends a finding of the general rules, the best first. */
  fixes: (finding: MirroredFinding, source: AdvisedSource) => Fix[];
  /** Why the system cannot do this to the task, if it cannot, and the nearest command for a person to run. */
  assess: (
    type: ActionType,
    task: MirroredTask,
    source: AdvisedSource,
  ) => { whyNot?: string; command: string | null };
  /** What to do when the process that starts its workers has stopped. */
  dispatcherStopped?: (source: AdvisedSource) => Advice;
}

export interface AdvisedSource {
  /** The location of a live source. */
  path: string | null;
  facts: SourceFacts;
}

export interface MirroredTask {
  externalId: string | null;
  externalStatus?: string | null;
  queue: string;
  blockCause?: string | null;
  blockReason?: string | null;
  /** The `TaskFacts` that the adapter stored. */
  external?: unknown;
  leaseExpired: boolean;
}

export interface OpenMirroredTask extends MirroredTask {
  id: string;
  title: string;
  state: TaskState;
  stateSince: Date;
  fruitlessAttempts: number;
  attempt?: { startedAt: Date; progressAt: Date | null };
  /** The unfinished tasks that it waits for, and those that wait for it. */
  ahead: OpenMirroredTask[];
  behind: OpenMirroredTask[];
}

export interface OpenMirroredWork {
  tasks: OpenMirroredTask[];
  now: Date;
  thresholds: Settings['thresholds'];
}

/** Tasks are named by our ids, each at most once. */
export interface Judgement {
  troubles: Trouble[];
  /** The tasks that are not stuck, each with a sentence on what it is doing or waiting for. */
  fine: Map<string, { note: string; parked: boolean }>;
  /** The tasks that the system would have started by now if its dispatcher ran. */
  unstarted: string[];
}

/** A root cause that only the system's own rules show. */
export interface Trouble {
  cause: FindingCause;
  /** Tells it from others of the same cause, and stays the same while it lasts. */
  subject: string;
  summary: string;
  evidence: (string | false | null | undefined)[];
  since: Date;
  taskIds: string[];
  burnsMoney?: boolean;
  fixes: Fix[];
  advice?: Advice;
}

export interface MirroredFinding {
  now: Date;
  cause: FindingCause;
  tasks: MirroredTask[];
  /** The queue that a misspelt one resembles. */
  suggestion?: string;
}

export interface Fix {
  label: string;
  /** It applies to the finding's tasks, unless it names daemons. */
  action: Omit<ActionDraft, 'filter'>;
  /** What a person can run to the same effect. */
  command: string | null;
  needsAnswer?: boolean;
  /** Why the action would not work, so that only the command is offered. */
  unavailable?: string;
}
