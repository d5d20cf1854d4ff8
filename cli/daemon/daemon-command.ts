import { hostname } from 'node:os';
import { Command, InvalidArgumentError } from 'commander';
import { version } from '../../package.json';
import { startDaemon } from '../../sdk/daemon';
import type { Ending } from '../../sdk/holding';
import { clip } from '../../server/model/text';
import { CommandError } from '../command-error';
import { connect } from '../connect';
import { durationMs, repeated, wholeNumber } from '../flag-values';
import { stopSignal } from '../stop-signal';
import { oneLine, paint, print, shellWord } from '../terminal';
import { checkCommand } from './check-command';
import { type Gateway, runCommand } from './run-command';

interface Flags {
  queue: string[];
  name?: string;
  concurrency?: number;
  cwd?: string;
  gateway?: Gateway[];
  parent?: string;
  grace?: number;
  maxOffline?: number;
}

export const daemonCommand = new Command('daemon')
  .description('Make any program a daemon: it runs once per attempt, with the prompt on standard input')
  .usage('--queue <queue> [options] -- <command...>')
  .argument('<command...>', 'the program and its arguments; no shell is used')
  .requiredOption('--queue <queue>', 'a queue to serve; may be repeated', repeated(String))
  .option('--name <name>', 'its name, which no other live daemon may have (default: host and queue)')
  .option('--concurrency <count>', 'how many commands may run at once (default: 1)', wholeNumber(1, 1000))
  .option('--cwd <dir>', 'where to run it; a folder with {taskId} in it is made for each task')
  .option('--gateway <sdk=upstream>', 'point the openai or anthropic SDK at the gateway', repeated(gateway))
  .option('--parent <id>', 'the daemon that started this one, for the lineage')
  .option('--grace <duration>', 'how long it may take to leave after SIGTERM (default: 25s)', durationMs)
  .option(
    '--max-offline <duration>',
    'abort commands after so long with no server (default: 10m)',
    durationMs,
  )
  .passThroughOptions()
  .addHelpText(
    'after',
    '\nExit 0 completes the task with the standard output, 75 releases it, and 78 blocks it with the end of\nstandard error as the question. Any other exit fails the attempt.',
  )
  .action(wrap);

function gateway(text: string): Gateway {
  const [, provider, upstream] = /^(openai|anthropic)(?:=([\w.-]+))?$/.exec(text.toLowerCase()) ?? [];
  if (!provider) throw new InvalidArgumentError('Give openai=UPSTREAM or anthropic=UPSTREAM.');
  return { provider: provider as Gateway['provider'], upstream: upstream ?? provider };
}

async function wrap([typed = '', ...args]: string[], flags: Flags): Promise<void> {
  const { cwd, gateway: gateways = [] } = flags;
  if (flags.maxOffline !== undefined && flags.maxOffline < 1000)
    throw new CommandError('--max-offline must be at least 1s.');
  const program = checkCommand(typed, cwd);
  const command = clip([typed, ...args].map(shellWord).join(' '), 200);

  const daemon = startDaemon({
    client: connect(),
    name: flags.name ?? [hostname(), ...flags.queue].join('-'),
    queues: flags.queue,
    parentId: flags.parent,
    version,
    concurrency: flags.concurrency,
    graceMs: flags.grace,
    maxOfflineMs: flags.maxOffline,
    run(attempt) {
      say(`Started "${attempt.task.title}" (${attempt.task.id})`);
      return runCommand(attempt, { program, args, cwd, gateways });
    },
    onEnd: ({ task }, ending) => say(`${describe(ending, `"${task.title}" (${task.id})`)}`),
    onSignal: 'attempts',
    onPoke({ from, payload }, report) {
      say(`Poked by ${from}: ${(payload as { message?: string } | null)?.message ?? 'no message'}`);
      return { command, ...report };
    },
    onNotice: say,
  });

  void stopSignal(() => void daemon.stop(0)).then(() => {
    say('Stopping. Signal it again to release its tasks at once.');
    return daemon.stop();
  });
  await daemon.finished;
  // A command that ignored its SIGTERM is killed on the way out.
  process.exit(0);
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
  print(`${paint('gray', new Date().toTimeString().slice(0, 8))} ${clip(oneLine(message), 400)}`);
}
