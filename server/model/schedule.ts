import * as z from 'zod';
import { BriefSummary, NewBrief } from './brief';
import { CronLine, TimeZone } from './cron';
import { Name, Prose, Time } from './fields';

export const NewSchedule = z.strictObject({
  name: Name.describe('A schedule that has this name already is updated'),
  cron: CronLine.describe('Five fields, or six with seconds first'),
  timezone: TimeZone.default('UTC').describe('An IANA name, such as Europe/London'),
  brief: NewBrief,
});
export type NewSchedule = z.input<typeof NewSchedule>;

export const ByIdOrName = z.strictObject({ id: Name.describe('Its id or its name') });
export const ScheduleChange = ByIdOrName.extend({ reason: Prose.optional().describe('For the audit log') });

export const ScheduleRun = z
  .object({
    number: z.int(),
    outcome: z.enum(['made', 'skipped', 'failed']),
    dueAt: Time,
    count: z.int().describe('Times in a row that were skipped, or that failed alike, are one entry'),
    lastDueAt: Time,
    at: Time.describe('When the last of them was handled, which after downtime is long after it was due'),
    briefId: z.string().nullable().describe('The brief that it made, or the one that was still unfinished'),
    error: z.string().nullable(),
    startedBy: z.string().nullable().describe('Who ran it out of turn'),
  })
  .meta({ id: 'ScheduleRun' });
export type ScheduleRun = z.infer<typeof ScheduleRun>;

export const Schedule = z
  .object({
    id: z.string(),
    name: z.string(),
    cron: z.string(),
    timezone: z.string(),
    description: z.string().describe('The cron line in words'),
    title: z.string().describe('Of its brief'),
    queues: z.array(z.string()),
    maker: z.string().describe('Who last saved it or took it over. It runs with their rights'),
    makerRevoked: z.boolean().describe('It makes no briefs until somebody takes it over'),
    paused: z.boolean(),
    pausedAt: Time.nullable(),
    nextRunAt: Time.nullable(),
    skips: z.int().describe('How many times have been skipped since it last made a brief'),
    error: z.string().nullable().describe('Why its latest time made no brief'),
    lastRun: ScheduleRun.nullable(),
    lastBrief: BriefSummary.extend({
      isUnfinished: z.boolean().describe('While it is, runs are skipped'),
    }).nullable(),
    createdAt: Time,
    updatedAt: Time,
  })
  .meta({ id: 'Schedule' });
export type Schedule = z.infer<typeof Schedule>;

export const ScheduleDetail = Schedule.extend({
  brief: z.record(z.string(), z.unknown()).describe('The body of the `POST /briefs` that each run makes'),
  nextRuns: z.array(Time).describe('The next 5'),
}).meta({ id: 'ScheduleDetail' });
export type ScheduleDetail = z.infer<typeof ScheduleDetail>;

export const SavedSchedule = ScheduleDetail.extend({
  created: z.boolean().describe('False if one of that name was updated'),
});
export type SavedSchedule = z.infer<typeof SavedSchedule>;
