import { type Attempt, type Client, type Daemon, type Signal, startDaemon } from '../../sdk';
import { pause } from '../../sdk/pause';
import { doomedHost } from './index-story';
import type { Handler } from './script';

const members = [
  { name: 'coder-1', queue: 'code', host: 'build-01' },
  { name: 'coder-2', queue: 'code', host: 'build-01' },
  { name: 'fixer', queue: 'maintenance', host: 'build-01' },
  { name: 'releaser', queue: 'release', host: 'ops-01' },
  { name: 'researcher', queue: 'research', host: 'agents-01' },
  { name: 'counsel', queue: 'legal', host: 'agents-01' },
  { name: 'support-1', queue: 'support', host: 'agents-01' },
  { name: 'support-2', queue: 'support', host: 'agents-02' },
  { name: 'billing-agent', queue: 'billing', host: 'agents-02' },
  { name: 'indexer-1', queue: 'index', host: doomedHost },
  { name: 'indexer-2', queue: 'index', host: doomedHost },
  { name: 'indexer-3', queue: 'index', host: 'gpu-01' },
];

export interface Fleet {
  /** The first generation of each daemon, by name. */
  daemons: Map<string, Daemon>;
  /** Makes one host's daemons go silent in the middle of their work. */
  killDoomedHost: () => void;
}

export async function startFleet(
  client: Client,
  run: Handler,
  onCompleted: (attempt: Attempt) => void,
  abortSignal: AbortSignal,
): Promise<Fleet> {
  const doomed = new AbortController();

  /** Like any supervisor, it starts a daemon again when that exits, so that "drain and restart" works. */
  function supervise(member: (typeof members)[number], patch: number): Promise<Daemon> {
    const { name, queue, host } = member;
    const power = host === doomedHost ? AbortSignal.any([abortSignal, doomed.signal]) : abortSignal;
    const { registered, finished } = startDaemon({
      client,
      name,
      host,
      queues: [queue],
      version: `2.4.${patch}`,
      heartbeatMs: 1000,
      abortSignal: power,
      run,
      onSignal: answer,
      onEnd: (attempt, { outcome }) => outcome === 'completed' && onCompleted(attempt),
      onNotice() {},
    });
    void finished
      .then(() => pause(300, power))
      .then(() => (power.aborted ? undefined : supervise(member, patch + 1)))
      // Its token was revoked, and it stays away.
      .catch(() => {});
    return registered;
  }

  const daemons = await Promise.all(members.map((member) => supervise(member, 0)));
  return {
    daemons: new Map(daemons.map((daemon) => [daemon.name, daemon])),
    killDoomedHost: () => doomed.abort(),
  };
}

const answer = ({ kind }: Signal) => (kind === 'approve-refund' ? { approved: true } : { done: kind });
