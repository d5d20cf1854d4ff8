import { setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import type { Daemon } from '../server/model/daemon';
import { limits } from '../server/model/limits';
import { Masker } from '../server/model/masker';
import { secretsIn } from '../server/model/secrets';
import { duration } from '../server/model/text';
import { Client } from './client';
import { findConnection } from './connection';
import { Contact } from './contact';
import type { DaemonOptions } from './daemon-options';
import { messageOf } from './errors';
import { pause } from './pause';
import { Poller } from './poller';
import type { StartChild } from './turn';

export interface RunningDaemon {
  /** Resolves once the server knows it. */
  registered: Promise<Daemon>;
  /** Resolves when it has left, by `stop` or on the server's order. Rejects if the server turns it away. */
  finished: Promise<void>;
  /** Stops claiming at once, finishes or releases its attempts, and leaves within the grace, whatever happens. */
  stop: (graceMs?: number) => Promise<void>;
}

/** How much of the grace period is reserved for releasing attempts and telling the server that the daemon stops. */
const [shortestFarewellMs, longestFarewellMs] = [500, 4000];

/** Runs a daemon until SIGTERM or SIGINT, or until the server tells it to exit. */
export async function runDaemon(options: DaemonOptions): Promise<void> {
  const daemon = startDaemon(options);
  const stop = () => void daemon.stop();
  process.once('SIGTERM', stop).once('SIGINT', stop);
  await daemon.finished.finally(() => process.off('SIGTERM', stop).off('SIGINT', stop));
}

/** Starts a daemon, and leaves its stopping to the caller. It rides out any outage of the server. */
export function startDaemon(
  options: DaemonOptions,
  masker = new Masker(secretsIn(process.env)),
): RunningDaemon {
  const { name, queues, parentId, host = hostname(), version, labels, store } = options;
  const { concurrency = 1, graceMs = 25_000, maxOfflineMs = 600_000 } = options;
  const { onNotice: notice = (message) => console.error(`${name}: ${message}`) } = options;
  if (!Number.isInteger(concurrency) || concurrency < 0 || concurrency > 10 * limits.batchItems)
    throw new RangeError(`concurrency must be a whole number from 0 to 10000, not ${concurrency}.`);

  const base = options.client ?? new Client(findConnection({}, 'daemon'));
  const [stopper, hurry, closer] = [new AbortController(), new AbortController(), new AbortController()];
  const gone = AbortSignal.any([closer.signal, ...(options.abortSignal ? [options.abortSignal] : [])]);
  const stopping = AbortSignal.any([stopper.signal, gone]);
  // Every request in flight listens to this signal, so Node's warning about leaked listeners does not apply.
  setMaxListeners(0, gone);
  const onNotice = (message: string) => void (gone.aborted || notice(message));

  let poller: Poller | undefined;
  let farewellMs = longestFarewellMs;
  const abortAll = (outcome: 'released' | 'lost', reason: string) => {
    for (const holding of poller?.leases.all() ?? []) holding.abort(outcome, reason, 'shutdown');
  };
  const contact = new Contact(
    maxOfflineMs,
    () => abortAll('released', `The server did not answer for ${duration(maxOfflineMs)}.`),
    onNotice,
  );
  const client = base.with({ retryForMs: Infinity, signal: gone, onContact: contact.record });
  gone.addEventListener('abort', () => hurry.abort());

  const startChild: StartChild = async (parent, childName) => {
    const child = startDaemon({
      name: `${parent.name.slice(0, limits.nameLength - childName.length - 1)}/${childName}`,
      parentId: parent.id,
      queues: [],
      concurrency: 0,
      host,
      version,
      client: base,
      abortSignal: gone,
      run() {},
      onNotice() {},
    });
    child.finished.catch(() => {});
    return { daemon: await child.registered, stop: child.stop };
  };

  const signalsWaitForTask = options.onSignal === 'attempts' || undefined;
  const registered = client
    .with({ signal: stopping })
    .daemons.register({ name, queues, parentId, host, version, labels, store, signalsWaitForTask });

  async function live(): Promise<void> {
    const daemon = await registered.catch((error: unknown) => {
      if (!stopping.aborted) throw error;
    });
    if (!daemon) return;
    onNotice(
      `Registered as ${daemon.name}, generation ${daemon.generation} (${daemon.id}), at ${client.url}.`,
    );
    const heartbeatMs = Math.min(options.heartbeatMs ?? 5000, maxOfflineMs / 3);
    poller = new Poller(daemon, {
      ...options,
      client: client.with({ mask: masker.mask }),
      concurrency,
      heartbeatMs,
      onNotice,
      startChild,
      masker,
    });
    await poller.work(stopping);

    void stop();
    await Promise.race([poller.idle(), pause(Infinity, hurry.signal)]);
    if (gone.aborted) return;
    abortAll('released', 'Its daemon stopped before it had finished.');
    await Promise.race([poller.idle(), pause(farewellMs / 2, gone)]);
    const stillRunning = poller.leases
      .all()
      .flatMap((holding) => (holding.stopNow() ? [] : holding.claim.attemptId));
    const goodbye = client.with({ retryForMs: 0, timeoutMs: farewellMs / 2, onContact: undefined });
    await goodbye.daemons.stop(daemon.id, { stillRunning }).then(
      () => onNotice('Stopped.'),
      (error: unknown) => onNotice(`Stopped without the server knowing. ${messageOf(error)}`),
    );
  }

  const finished = live().finally(() => {
    closer.abort();
    abortAll('lost', 'Its daemon has gone.');
    poller?.leases.close();
    contact.close();
  });

  async function stop(withinMs = graceMs): Promise<void> {
    stopper.abort();
    const ownFarewellMs = Math.max(shortestFarewellMs, Math.min(withinMs / 2, longestFarewellMs));
    farewellMs = Math.min(farewellMs, ownFarewellMs);
    void pause(Math.max(0, withinMs - ownFarewellMs), gone).then(() => hurry.abort());
    await finished.catch(() => {});
  }

  return { registered, finished, stop };
}
