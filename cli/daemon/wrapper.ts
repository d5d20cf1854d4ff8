import { hostname } from 'node:os';
import { version } from '../../package.json';
import { Client } from '../../sdk/client';
import { findConnection } from '../../sdk/connection';
import { type RunningDaemon, startDaemon } from '../../sdk/daemon';
import type { Ending } from '../../sdk/holding';
import type { Exposure } from '../../server/model/access';
import { Masker } from '../../server/model/masker';
import { secretsIn } from '../../server/model/secrets';
import { clip } from '../../server/model/text';
import { CommandError } from '../command-error';
import { stopSignal } from '../stop-signal';
import { oneLine, paint, print, shellWord } from '../terminal';
import { chooseConfinement } from './runner/confinement';
import { findProgram } from './runner/find-program';
import { type Gateway, runCommand } from './runner/run-command';
import { startWatchdog } from './runner/watchdog';
import { Folder } from './workspace/folder';

export interface DaemonFlags {
  queue: string[];
  name?: string;
  concurrency?: number;
  cwd?: string;
  gateway?: Gateway[];
  parent?: string;
  grace?: number;
  maxOffline?: number;
  unconfined?: boolean;
}

const masker = new Masker(secretsIn(process.env));

/** Runs a daemon whose work is a command, until it is signalled or told to leave. */
export async function runWrapper([typed = '', ...args]: string[], flags: DaemonFlags): Promise<void> {
  if (flags.maxOffline !== undefined && flags.maxOffline < 1000)
    throw new CommandError('--max-offline must be at least 1s.');
  const folder = new Folder(flags.cwd);
  const command = [findProgram(typed, folder), ...args];
  const client = new Client(findConnection({}, 'daemon'));

  let daemon: RunningDaemon | undefined = undefined;
  void stopSignal(() => void daemon?.stop(0)).then(() => {
    if (!daemon) process.exit(0);
    say('Stopping. Signal it again to release its tasks at once.');
    return daemon.stop();
  });

  const [confinement, watchdog] = await Promise.all([
    flags.unconfined
      ? undefined
      : askExposure(client).then((exposure) => chooseConfinement(exposure, folder, say)),
    startWatchdog(),
  ]);
  const wrapped = { command, folder, gateways: flags.gateway ?? [], masker, confinement, watchdog };
  const shown = clip([typed, ...args].map((word) => shellWord(masker.mask(word))).join(' '), 200);

  daemon = startDaemon({
    client,
    name: flags.name ?? [hostname(), ...flags.queue].join('-'),
    queues: flags.queue,
    parentId: flags.parent,
    version,
    concurrency: flags.concurrency,
    graceMs: flags.grace,
    maxOfflineMs: flags.maxOffline,
    run(attempt) {
      say(`Started "${attempt.task.title}" (${attempt.task.id})`);
      return runCommand(attempt, wrapped);
    },
    onEnd: ({ task }, ending) => say(describe(ending, `"${task.title}" (${task.id})`)),
    onSignal: 'attempts',
    onPoke({ from, payload }, report) {
      say(`Poked by ${from}: ${(payload as { message?: string } | null)?.message ?? 'no message'}`);
      return { command: shown, ...report };
    },
    onNotice: say,
  });

  if (await Promise.race([daemon.finished.then(() => false), watchdog.died.then(() => true)])) {
    await daemon.stop(0);
    throw new CommandError('Its watchdog process has ended, without which a task could run twice at once.');
  }
  process.exit(0);
}

/** Waits for a server that is away, as registering would. */
function askExposure(client: Client): Promise<Exposure> {
  let told = false;
  const onContact = (error?: Error) => {
    if (error && !told) say(`${error.message} Trying again until it answers.`);
    told = true;
  };
  return client.with({ retryForMs: Infinity, onContact }).get('/daemons/exposure');
}

function describe(ending: Ending, task: string): string {
  switch (ending.outcome) {
    case 'completed':
      return `Completed ${task}`;
    case 'waiting':
      return `Waiting with ${task}`;
    case 'failed':
      return `Failed ${task}: ${ending.error}`;
    case 'blocked':
      return `Blocked ${task}: ${ending.reason}`;
    case 'released':
      return `Released ${task}${ending.reason ? `: ${ending.reason}` : ''}`;
    case 'lost':
      return `Aborted ${task}: ${ending.reason}`;
  }
}

function say(message: string): void {
  print(
    `${paint('gray', new Date().toTimeString().slice(0, 8))} ${clip(oneLine(masker.mask(message)), 400)}`,
  );
}
