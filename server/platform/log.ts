import pino from 'pino';
import { Masker } from '../model/masker';
import type { Settings } from './settings';

export type Log = pino.Logger;

/** JSON lines on standard error, which leaves standard output to what a person reads. */
export function createLog(
  level: Settings['logLevel'],
  secrets: string[] = [],
  destination: pino.DestinationStream = pino.destination({ fd: 2, sync: true }),
): Log {
  return pino(
    {
      level,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: describe },
      // Secrets are masked in the finished line, so that no field is overlooked.
      hooks: { streamWrite: new Masker(secrets).mask },
    },
    destination,
  );
}

/** Logs only chosen fields of an error, since libraries attach whole connections, requests and rows to theirs. */
function describe(error: unknown): object {
  if (!(error instanceof Error)) return { message: String(error) };
  const { type, message, stack } = pino.stdSerializers.err(error);
  return { type, code: (error as NodeJS.ErrnoException).code, message, stack };
}
