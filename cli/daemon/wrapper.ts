import { hostname } from 'node:os';
import { version } from '../../package.json';
import { Client } from '../../sdk/client';
import { findConnection } from '../../sdk/connection';
import { type RunningDaemon, startDaemon } from '../../sdk/daemon';
import { messageOf } from '../../sdk/errors';
import type { Ending } from '../../sdk/holding';
import type { Exposure } from '../../server/model/access';
import { isDistinctive, Masker } from '../../server/model/masker';
import { secretsByName, secretsIn, withoutServerSecrets } from '../../server/model/secrets';
import { clip } from '../../server/model/text';
import { CommandError } from '../command-error';
import { stopSignal } from '../stop-signal';
import { oneLine, paint, print, shellWord } from '../terminal';
import { Confinement } from './runner/confinement';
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

  const confinement = flags.unconfined ? undefined : new Confinement(folder);
  const checkConfinement = async (signal?: AbortSignal) =>
    confinement?.check(await askExposure(client.with({ signal })));
  const [watchdog] = await Promise.all([startWatchdog(say), checkConfinement()]);
  if (confinement?.fault)
    say(`${confinement.fault}. They can read this daemon's environment, which holds no admin token.`);
  sayWhatIsMasked();

  let giveUp: (reason: unknown) => void;
  const unsafe = new Promise((resolve) => (giveUp = resolve));
  void watchdog.died.then(() =>
    giveUp(new CommandError('Its watchdog process has ended, without which a task could run twice at once.')),
  );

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
    async run(attempt) {
      // Asked again for each command, since the server may have come back with another data folder.
      try {
        await checkConfinement(attempt.abortSignal);
      } catch (error) {
        if (error instanceof CommandError) giveUp(error);
        return attempt.release({ reason: messageOf(error), retryAfterMs: 0 });
      }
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

  const fault = await Promise.race([daemon.finished, unsafe]);
  if (fault instanceof Error) {
    await daemon.stop(0);
    throw fault;
  }
  process.exit(0);
}

/** So that a `[masked]` in a result is no riddle. */
function sayWhatIsMasked(): void {
  const names = secretsByName(withoutServerSecrets(process.env))
    .filter(([name, secrets]) => name !== 'SIGNALBOX_TOKEN' && secrets.some(isDistinctive))
    .map(([name]) => name);
  if (names.length > 0) say(`Masking what these hold in all that commands print: ${names.join(', ')}.`);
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
