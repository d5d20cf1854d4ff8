import type { SourceFacts, TaskFacts } from '../mirror';
import type { Chain } from './chains';
import type { Damage } from './damage';
import type { pullRequestOf } from './guard';
import type { Load } from './load';
import type { Restarter } from './loops';
import type { Surroundings } from './surroundings';
import type { WorkerFacts } from './worker';

export interface BoardFacts extends SourceFacts, Surroundings {
  damage?: Damage;
  chains?: Chain[];
  /** Of this board alone. Its claims are left out, since its tasks have them. */
  load?: Load;
  /** For each assignee that claims for itself, when it was last at work, in milliseconds. */
  outsideWorkers?: [name: string, seenAt: number][];
  /** For each profile, how long its longest finished run took. */
  longestRunsMs?: [name: string, ms: number][];
}

export interface CardFacts extends TaskFacts {
  /** Its queue is the config's default, since the row names nobody. */
  unassigned?: boolean;
  /** Its assignee has the prefix of our hold. */
  inHeldLane?: boolean;
  /** It is not running, and yet has this claim, which keeps the dispatcher from selecting it. */
  oldLock?: string;
  hasOpenParents?: boolean;
  createdAt?: number;
  /** A worker of one of its parents made it. */
  madeByParent?: boolean;
  /** Its last run ended on a wait for a parent that it did not have. */
  waitsInVain?: string;
  /** Its last attempt got nowhere, so the next may begin at any tick. */
  retrying?: boolean;
  restarter?: Restarter;
  unblockedEveryMs?: number;
  pullRequest?: ReturnType<typeof pullRequestOf>;
  worker?: WorkerFacts;
}
