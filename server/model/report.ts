import * as z from 'zod';
import { Time, TimeWithOffset } from './fields';
import { Finding } from './finding';
import { Usage } from './spend';

export const ReportQuery = z.strictObject({
  since: TimeWithOffset.optional().describe(
    "By default the end of the caller's last visit, or else a day ago. At most 31 days are covered",
  ),
});

const OpenFinding = Finding.pick({
  key: true,
  cause: true,
  severity: true,
  summary: true,
  since: true,
}).extend({
  stoppedCount: z.int().describe('The tasks that it stops or holds up'),
  isNew: z.boolean().describe('It opened in this period'),
  attention: z.string().nullable().describe('Who has acknowledged or snoozed it'),
});

const NeedsYou = z.object({
  findingCount: z.int(),
  stoppedCount: z.int().describe('The tasks that they stop or hold up, each counted once'),
  findings: z
    .array(OpenFinding)
    .describe(
      'Those on Triage now: the critical first, and last those that someone has acknowledged or snoozed',
    ),
  unservedCount: z.int().describe('Ready tasks that no daemon may claim, and that are in no finding yet'),
  parked: z.string().nullable().describe('The work that is on hold or in a paused queue'),
  reviewCount: z.int().describe('Results of this period that nobody has reviewed'),
});

const Finished = z.object({
  doneCount: z.int(),
  failedCount: z.int().describe('Tasks that ended by failing for good'),
  cancelledCount: z.int().describe('Without those that failed for good'),
  groupCount: z.int(),
  groups: z
    .array(
      z.object({
        briefId: z.string().nullable().describe('Null for the tasks of a queue that have no brief'),
        title: z.string().describe("The brief's title, or the queue's name"),
        doneCount: z.int(),
        failedCount: z.int(),
        isUnfinished: z.boolean().describe('The brief has tasks left'),
      }),
    )
    .describe(
      'Those with a task that failed for good first, then finished briefs, then by how much was done',
    ),
});

const FailureCounts = z.object({
  attemptCount: z.int(),
  taskCount: z.int(),
  recoveredCount: z.int().describe('Those of the tasks that are done now'),
});

const Failed = FailureCounts.extend({
  groupCount: z.int(),
  groups: z
    .array(
      FailureCounts.extend({
        fault: z.string().describe('The line that states it'),
        taskId: z.string().describe('The latest that failed so, of those that are not done if there are any'),
        taskTitle: z.string(),
      }),
    )
    .describe('By fault. Those that left the most tasks undone come first'),
});

const Spent = z.object({
  usage: Usage,
  groupCount: z.int(),
  groups: z.array(z.object({ queue: z.string(), usage: Usage })).describe('The dearest first'),
});

export const Change = z.object({
  kind: z.enum(['version', 'schedule', 'cleared', 'revision', 'action']),
  id: z.string().describe('Of a daemon, a schedule, a stored finding, a brief or an action'),
  summary: z.string(),
  detail: z.string().describe('Who did it and why, or how it ended'),
  at: Time,
});
export type Change = z.infer<typeof Change>;

const Changed = z.object({
  counts: z.record(Change.shape.kind, z.int()),
  items: z.array(Change).describe('The first of each kind, then the second of each, and so on'),
});

export const Report = z
  .object({
    since: Time,
    until: Time,
    basis: z
      .enum(['given', 'visit', 'day', 'longest'])
      .describe('Why it begins there: as asked, at the last visit, a day ago, or as early as a report can'),
    isPartial: z
      .boolean()
      .describe(
        'Over 100,000 things of one kind happened. Only the latest were read, so figures are too low',
      ),
    needsYou: NeedsYou,
    finished: Finished,
    failed: Failed,
    spent: Spent,
    changed: Changed,
  })
  .describe('Each list holds its first 20')
  .meta({ id: 'Report' });
export type Report = z.infer<typeof Report>;
