import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { onlyServerSecrets, secretsIn } from '../model/secrets';
import { commaList } from './comma-list';
import { oidcVariables, toOidc } from './oidc-settings';
import { readPriceFile } from './price-file';
import { StartupError } from './startup-error';
import { thresholdVariables, toThresholds } from './thresholds';
import { readUpstreams } from './upstreams';

export const whole = (min: number, max = 2 ** 31 - 1) =>
  z.coerce.number(`must be a whole number from ${min} to ${max}`).int().min(min).max(max);

/** As with curl, the scheme may be left out. */
const DatabaseUrl = z
  .string()
  .regex(/^postgres(ql)?:\/\//, 'must begin with postgresql://')
  .optional();

const ProxyUrl = z
  .string()
  .transform((text) => (text.includes('://') ? text : `http://${text}`))
  .pipe(z.url({ protocol: /^(https?|socks5)$/, error: 'must be an http, https or socks5 URL' }))
  .optional();

const Variables = z.object({
  PORT: whole(0, 65_535).default(4700),
  SIGNALBOX_HOST: z.string().default('127.0.0.1'),
  SIGNALBOX_DATA_DIR: z.string().default(join(homedir(), '.signalbox')),
  DATABASE_URL: DatabaseUrl,
  SIGNALBOX_DIRECT_DATABASE_URL: DatabaseUrl,
  SIGNALBOX_ADMIN_TOKEN: z
    .string()
    .trim()
    .regex(/^[!-~]+$/, 'must be printable ASCII with no spaces')
    .optional(),
  SIGNALBOX_PUBLIC_URL: z.url({ protocol: /^https?$/, error: 'must be an http or https URL' }).optional(),
  SIGNALBOX_ALLOWED_HOSTS: commaList(z.hostname('must be host names, with no scheme or port').toLowerCase()),
  SIGNALBOX_TRUSTED_PROXIES: commaList(
    z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], 'must be IP addresses or CIDR ranges'),
  ),
  ...oidcVariables,
  SIGNALBOX_RETENTION_DAYS: whole(0, 3650).default(30),
  SIGNALBOX_KEEP_FINISHED_DAYS: whole(0, 3650).default(0),
  SIGNALBOX_QUEUE_FAILURE_LIMIT: whole(0, 1000).default(10),
  SIGNALBOX_SWEEP_INTERVAL_MS: whole(100).default(15_000),
  SIGNALBOX_DAEMON_TIMEOUT_MS: whole(100).default(60_000),
  SIGNALBOX_OTLP_MAX_MIB: whole(1, 64).default(8),
  SIGNALBOX_GATEWAY_TIMEOUT_MS: whole(100).default(15 * 60_000),
  SIGNALBOX_PRICES: z.string().optional(),
  http_proxy: ProxyUrl,
  HTTP_PROXY: ProxyUrl,
  https_proxy: ProxyUrl,
  HTTPS_PROXY: ProxyUrl,
  no_proxy: z.string().optional(),
  NO_PROXY: z.string().optional(),
  ...thresholdVariables,
  SIGNALBOX_LOG_LEVEL: z
    .enum(['silent', 'error', 'warn', 'info', 'debug'], 'must be silent, error, warn, info or debug')
    .default('warn'),
});

export type Settings = ReturnType<typeof readSettings>;

export type Environment = Record<string, string | undefined>;

/** Throws a `StartupError` that names each bad variable. */
export function parseVariables<Schema extends z.ZodObject>(schema: Schema, environment: Environment) {
  const { data, error } = schema.safeParse(withoutEmpty(environment));
  if (!error) return data;
  throw new StartupError(error.issues.map((issue) => `${String(issue.path[0])} ${issue.message}.`).join(' '));
}

/** A variable that is empty counts as not set. */
const withoutEmpty = (environment: Environment): Environment =>
  Object.fromEntries(Object.entries(environment).filter(([, value]) => value));

export function readSettings(environment: Environment) {
  const given = withoutEmpty(environment);
  const env = parseVariables(Variables, given);

  return {
    port: env.PORT,
    host: env.SIGNALBOX_HOST,
    dataDir: resolve(env.SIGNALBOX_DATA_DIR),
    databaseUrl: env.DATABASE_URL,
    directDatabaseUrl: env.SIGNALBOX_DIRECT_DATABASE_URL,
    adminToken: env.SIGNALBOX_ADMIN_TOKEN,
    publicUrl: env.SIGNALBOX_PUBLIC_URL && new URL(env.SIGNALBOX_PUBLIC_URL).origin,
    allowedHosts: env.SIGNALBOX_ALLOWED_HOSTS,
    trustedProxies: env.SIGNALBOX_TRUSTED_PROXIES,
    oidc: toOidc(env),
    retentionDays: env.SIGNALBOX_RETENTION_DAYS,
    keepFinishedDays: env.SIGNALBOX_KEEP_FINISHED_DAYS,
    queueFailureLimit: env.SIGNALBOX_QUEUE_FAILURE_LIMIT,
    sweepIntervalMs: env.SIGNALBOX_SWEEP_INTERVAL_MS,
    daemonTimeoutMs: env.SIGNALBOX_DAEMON_TIMEOUT_MS,
    otlpMaxBytes: env.SIGNALBOX_OTLP_MAX_MIB * 2 ** 20,
    upstreams: readUpstreams(given),
    gatewayTimeoutMs: env.SIGNALBOX_GATEWAY_TIMEOUT_MS,
    prices: readPriceFile(env.SIGNALBOX_PRICES),
    /** For the adapters of sources, which each read their own variables. */
    environment: given,
    thresholds: toThresholds(env),
    proxy: {
      http: env.http_proxy ?? env.HTTP_PROXY,
      https: env.https_proxy ?? env.HTTPS_PROXY,
      except: env.no_proxy ?? env.NO_PROXY,
    },
    /** The values to mask. */
    secrets: secretsIn(onlyServerSecrets(given)),
    logLevel: env.SIGNALBOX_LOG_LEVEL,
    /** Set by `serve --demo`, so that the console can say that nothing in it is real. */
    demo: false,
  };
}

/** Three missed passes. Below a second, a busy event loop would pass for an outage. */
export const outageMs = (settings: Pick<Settings, 'sweepIntervalMs'>) =>
  Math.max(3 * settings.sweepIntervalMs, 1000);
