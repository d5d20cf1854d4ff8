import type { Dispatcher } from 'undici';
import type { Standing } from '../model/access';
import type { Masker } from '../model/masker';
import type { Clock } from './clock';
import type { PrismaClient } from './generated/client';
import type { Hints } from './hints';
import type { Log } from './log';
import type { Settings } from './settings';
import type { SharedReads } from './shared-run';

/** The database, and what every transaction needs beside it. */
export interface Platform {
  /** Never use it inside a transaction: PGlite has one connection, and would wait for itself. */
  db: PrismaClient;
  clock: Clock;
  hints: Hints;
  log: Log;
  /** With the admin token and the public URL filled in. */
  settings: Settings & { adminToken: string; publicUrl: string };
  masker: Masker;
}

/** What one server process has. */
export interface Services extends Platform {
  sharedReads: SharedReads<Platform>;
  /** Carries every outgoing call, through a proxy where the settings name one. */
  outbound: Dispatcher;
  /** `catchUp` reads these live sources now, or all. One that another server follows is left to that server. */
  followers: { catchUp: (sourceIds?: string[]) => Promise<void> };
}

export interface Principal {
  standing: Standing;
  /** The name that events and the audit log give it. */
  actor: string;
  /** The id of its token or attempt, or after single sign-on of its session. */
  id: string;
  sessionId?: string;
  /** The only queues that it may use. Empty means all. */
  queues: string[];
  /** The credential as it was presented. */
  secret: string;
  attempt?: { id: string; taskId: string; briefId: string | null; open: boolean };
}

/** What one call has. */
export interface Context extends Services {
  principal: Principal;
  /** Aborts when the caller hangs up or the server shuts down; and, with a refusal, when its credential ends. */
  signal: AbortSignal;
  idempotency?: { key: string; path: string; digest: string };
}
