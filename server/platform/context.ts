import type { Dispatcher } from 'undici';
import type { CallerRole } from '../model/access';
import type { Platform } from './platform';
import type { SharedReads } from './shared-run';
import type { Step } from './sweep-step';

/** What one server process has. */
export interface Services extends Platform {
  /** What later folders add to the sweep, which the engine cannot import. */
  sweepSteps: Step[];
  sharedReads: SharedReads<Platform>;
  /** Carries every outgoing call, through a proxy where the settings name one. */
  outbound: Dispatcher;
  /** `catchUp` reads these live sources now, or all. One that another server follows is left to that server. */
  followers: { catchUp: (sourceIds?: string[]) => Promise<void> };
}

export interface Principal {
  role: CallerRole;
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
