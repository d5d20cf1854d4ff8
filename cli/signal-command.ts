import { Command } from 'commander';
import { addressWord } from './action-line';
import { CommandError } from './command-error';
import { connect } from './connect';
import { findAddress } from './find-target';
import { durationMs } from './flag-values';
import { oneLine, print, printJson, warn } from './terminal';

interface Flags {
  to: string;
  payload?: string;
  staleAfter?: number;
  expiresIn?: number;
  json?: boolean;
}

export const signalCommand = new Command('signal')
  .description('Send a signal to a daemon, a queue or a task')
  .argument('<kind>', 'what it is about, such as "approved"')
  .argument('[message]', 'sent as the payload {"message": …}')
  .requiredOption('--to <address>', 'daemon:NAME, queue:NAME, task:TITLE, a bare name or an id')
  .option('--payload <json>', 'any JSON, in place of a message')
  .option('--stale-after <duration>', 'flag it if it is not acknowledged by then (default: 5m)', durationMs)
  .option('--expires-in <duration>', 'end it if it is not acknowledged by then (default: never)', durationMs)
  .option('--json', 'print the signal as JSON')
  .action(async (kind: string, message: string | undefined, flags: Flags) => {
    if (message !== undefined && flags.payload !== undefined)
      throw new CommandError('Give a message or --payload, not both.');
    const given = flags.payload === undefined ? undefined : await readPayload(flags.payload);
    const client = connect();
    const to = await findAddress(client, flags.to);
    const signal = await client.signals.send({
      kind,
      to,
      payload: message === undefined ? given : { message },
      staleAfterMs: flags.staleAfter,
      expiresInMs: flags.expiresIn,
    });
    if (flags.json) printJson(signal);
    else print(oneLine(`Sent ${signal.kind} to ${addressWord(to)} (${signal.id}).`));

    if (!('daemonName' in to)) return;
    const known = await client.daemons.list({ name: to.daemonName, limit: 1 }).then(null, () => undefined);
    if (known?.items.length === 0)
      warn(`No daemon is called "${to.daemonName}" yet. The signal waits for one.`);
  });

async function readPayload(text: string): Promise<unknown> {
  const { parseExact } = await import('../server/model/json');
  try {
    return parseExact(text, 'payload');
  } catch (error) {
    const { message } = error as Error;
    throw new CommandError(error instanceof SyntaxError ? `--payload is not JSON: ${message}` : message);
  }
}
