import * as z from 'zod';
import { TimeZone } from './cron';
import { Milliseconds, Name, Time } from './fields';
import { Finding } from './finding';
import { QueueLimit } from './queue-limit';

export const AlertFormat = z.enum(['webhook', 'slack', 'pagerduty']);

export const pagerDutyUrl = 'https://events.pagerduty.com/v2/enqueue';

const Severity = Finding.shape.severity;

export const NewAlert = z.strictObject({
  name: Name.optional().describe('By default its host and the end of its id'),
  url: z
    .url({ protocol: /^https?$/, error: 'Must be an http or https URL', abort: true })
    .max(2000)
    .refine((url) => !/^[^/]*\/\/[^/?#]*@/.test(url), 'Must not hold a user name or password')
    .optional()
    .describe(`Required, except for PagerDuty, where it is ${pagerDutyUrl} by default`),
  minSeverity: Severity.default('warning'),
  queues: QueueLimit.optional(),
  format: AlertFormat.default('webhook'),
  routingKey: z
    .string()
    .trim()
    .regex(/^[\w-]{1,200}$/, "Must be the integration's key alone: letters and digits")
    .optional()
    .describe('For PagerDuty: the key of an Events API v2 integration. It is never shown again'),
  repeatMs: Milliseconds.refine((ms) => ms === 0 || ms >= 1000, 'Must be 0 for never, or at least 1000')
    .default(30 * 60_000)
    .describe(
      'An alert that nobody acknowledges is repeated after this long, and then at doubling gaps. 0 is never',
    ),
});

export const NewDailyReport = z.strictObject({
  at: z
    .string()
    .regex(/^([01]?\d|2[0-3]):[0-5]\d$/, 'Must be a time of day such as 08:00')
    .transform((time) => time.padStart(5, '0'))
    .nullable()
    .describe('The time of day, or null for no report'),
  timezone: TimeZone.default('UTC'),
});

export const MessageType = z.enum([
  'finding.opened',
  'finding.repeated',
  'finding.acknowledged',
  'finding.snoozed',
  'finding.parked',
  'finding.cleared',
  'alert.digest',
  'alert.test',
  'report.daily',
]);
export type MessageType = z.infer<typeof MessageType>;

export const AlertMessage = z
  .object({
    id: z.string().describe('Its `webhook-id`'),
    type: MessageType,
    findingKey: z.string().nullable(),
    summary: z.string(),
    state: z
      .enum(['pending', 'delivered', 'failed', 'digested'])
      .describe('`digested`: a digest took its place'),
    tries: z.int(),
    error: z.string().nullable().describe('Of its last try'),
    createdAt: Time,
    nextTryAt: Time.nullable(),
    deliveredAt: Time.nullable(),
  })
  .meta({ id: 'AlertMessage' });
export type AlertMessage = z.infer<typeof AlertMessage>;

export const Alert = z
  .object({
    id: z.string(),
    name: z.string(),
    url: z.string().describe("Only its origin and its end, since a webhook's path is often its password"),
    format: AlertFormat,
    minSeverity: Severity,
    queues: z.array(z.string()).describe('Empty means all'),
    repeatMs: z.int(),
    createdAt: Time,
    disabledAt: Time.nullable().describe('When it answered 410. A test that succeeds turns it on again'),
    dailyReport: z.object({ at: z.string(), timezone: z.string(), nextAt: Time }).nullable(),
    pendingCount: z.int(),
    lastMessage: AlertMessage.nullable().describe('The newest that has been tried'),
    undelivered: AlertMessage.nullable().describe(
      'The oldest alert that has failed and still waits, or else the last if it was given up. Never a test',
    ),
  })
  .meta({ id: 'Alert' });
export type Alert = z.infer<typeof Alert>;

export const CreatedAlert = Alert.extend({
  warnings: z.array(z.string()).describe('Such as a pattern that matches no queue'),
  secret: z.string().describe('Verifies the signatures. Shown only this once'),
});

export const AlertPause = z.object({
  pause: z
    .object({
      backupTakenAt: Time,
      restoredAt: Time,
      destinationCount: z.int(),
      pendingCount: z.int().describe('Messages that waited in the backup, and are sent on resuming'),
      liveSourceCount: z.int(),
    })
    .nullable()
    .describe('Set from a restore until an admin resumes alerts'),
});
export type AlertPause = z.infer<typeof AlertPause>;

export const ResumedAlerts = z.object({ resumed: z.boolean().describe('False if they were not paused') });
export type ResumedAlerts = z.infer<typeof ResumedAlerts>;
