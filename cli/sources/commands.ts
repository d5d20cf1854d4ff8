import { Command, InvalidArgumentError } from 'commander';

const isoTime = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?$/i;

function parseAsOf(text: string): Date | 'last' {
  if (text === 'last') return text;
  const time = new Date(isoTime.test(text) ? text : /^\d{9,10}$/.test(text) ? Number(text) * 1000 : NaN);
  if (Number.isNaN(time.getTime()))
    throw new InvalidArgumentError('Give a time such as 2026-08-19T12:00:00Z, Unix seconds, or "last".');
  return time;
}

// Each loads its own code when it is run, which keeps the readers out of every other command's start-up.
export const sourceCommands = [
  new Command('doctor')
    .summary('Diagnose a Hermes board or an agent log, with no server')
    .description('Exits 0 if nothing is stuck, 1 if there are findings, and 2 if the file cannot be read.')
    .argument('<file>', 'A board or log, or a folder with kanban.db in it')
    .option('--as-of <time>', 'Judge it at this time, or at its "last" event (default: now)', parseAsOf)
    .option('--json', 'Print {findings, rollbacks}')
    // A script must not take a mistyped flag for findings.
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
    .action(async (file: string, options: { asOf?: Date | 'last'; json?: boolean }) => {
      process.exitCode = await (await import('./doctor')).doctor(file, options);
    }),
];
