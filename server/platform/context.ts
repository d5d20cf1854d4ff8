import type { Dispatcher } from 'undici';
import { type CallerRole, satisfies } from '../model/access';
import type { Direct } from './database';
import type { WithCopy } from './database-copy';
import type { Teams } from './limit/teams';
import type { Platform } from './platform';
import type { SharedReads } from './shared-run';
import type { Step } from './sweep-step';

/** The services that one server process shares among all its calls. */
export interface Services extends Platform {
  /** Sweep steps from the layers above the engine, which it may not import. */
  sweepSteps: Step[];
  sharedReads: SharedReads<Platform>;
  teams: Teams;
  direct: Direct;
  withCopy: WithCopy | undefined;
  /** Carries every outgoing call, through a proxy where the settings name one. */
  outbound: Dispatcher;
  /** `catchUp` reads the given live sources now, or all of them. It skips any that another server process follows. */
  followers: { catchUp: (sourceIds?: string[]) => Promise<void> };
}

export interface Principal {
  role: CallerRole;
  /** The name that events and the audit log give it. */
  actor: string;
  /** The id of its token or attempt, or after single sign-on of its session. */
  id: string;
  sessionId?: string;
  /** The only queues that it may use, by name or as `shop-*`. Empty means all. */
  queues: string[];
  /** The credential as it was presented. */
  secret: string;
  attempt?: { id: string; taskId: string; briefId: string | null; daemonId: string; open: boolean };
}

/**
 * The queues that a caller's database is cut down to. A daemon's or an attempt's is whole, since a claim must weigh
 * and carry work of other queues. Those reach only what they own, and `engine/authorisation` checks that.
 */
export const teamOf = ({ role, queues }: Principal) => (satisfies(role, 'viewer') ? queues : []);

/** The services, together with the caller of one request. */
export interface Context extends Services {
  principal: Principal;
  /**
   * Aborts when the caller hangs up or the server shuts down. If its credential is revoked, the reason is a refusal.
   */
  signal: AbortSignal;
  /** `owner` scopes the key to a task and not to the token, so that a later attempt gets the saved answer. */
  idempotency?: { key: string; path: string; digest: string; owner?: string };
}
