import pino from 'pino';
import { masker } from './secrets';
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
      // On the finished line, so that no field is overlooked.
      hooks: { streamWrite: masker(secrets.map((secret) => JSON.stringify(secret).slice(1, -1))) },
    },
    destination,
  );
}

/** Only these fields: libraries hang connections, requests and rows on their errors. */
function describe(error: unknown): object {
  if (!(error instanceof Error)) return { message: String(error) };
  const { type, message, stack } = pino.stdSerializers.err(error);
  return { type, code: (error as NodeJS.ErrnoException).code, message, stack };
}

export function secretsOf({ adminToken, databaseUrl = '', oidc, upstreams }: Settings): string[] {
  const keys = [...upstreams.values()].map(({ key }) => key);
  return [adminToken, URL.parse(databaseUrl)?.password, oidc?.clientSecret, ...keys].flatMap(
    (secret) => secret || [],
  );
}
