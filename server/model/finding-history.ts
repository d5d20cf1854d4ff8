import * as z from 'zod';
import { AuditEntry } from './action';
import { AlertFormat, AlertMessage } from './alert';
import { Attention, Return } from './attention';
import { PageRequest, Time, TimeWithOffset } from './fields';
import { Finding, FindingCause } from './finding';
import { limits } from './limits';
import { Parking } from './parked';

const FindingAction = AuditEntry.pick({
  id: true,
  type: true,
  actor: true,
  reason: true,
  summary: true,
  createdAt: true,
});
export type FindingAction = z.infer<typeof FindingAction>;

export const Successor = Finding.pick({ key: true, summary: true });
export type Successor = z.infer<typeof Successor>;

export const StoredFinding = Finding.pick({
  key: true,
  cause: true,
  severity: true,
  summary: true,
  evidence: true,
  since: true,
  source: true,
  tasks: true,
  taskCount: true,
  daemons: true,
})
  .extend({
    id: z.string().describe('A finding that comes back has the same key, and a new id'),
    openedAt: Time.describe('When it was first seen. `since` is when the trouble began'),
    clearedAt: Time.nullable(),
    peakCount: z.int().describe('The most tasks that it stopped or held up at once'),
    fixedBy: FindingAction.nullable().describe(
      'The last action on it, if it cleared within a minute of that',
    ),
    continuesAs: Successor.nullable().describe(
      'The finding that took over its tasks, which were then still stuck',
    ),
    parked: Parking.nullable().describe('Set if it cleared because its work was parked, which fixed nothing'),
    unparkedAt: Time.nullable().describe('When none of that work was parked any more'),
    ...Attention.shape,
  })
  .meta({ id: 'StoredFinding' });
export type StoredFinding = z.infer<typeof StoredFinding>;

export const StoredFindingDetail = StoredFinding.extend({
  actions: z
    .array(FindingAction)
    .describe('The last 100 on it or on its members while it was open, oldest first'),
  returns: z.array(Return).describe('The last 100 times that it came back from being quiet'),
  alerts: z
    .array(AlertMessage.pick({ type: true, state: true, createdAt: true }).extend({ format: AlertFormat }))
    .describe('The first 100 messages about it, to any destination'),
  isPartial: z.boolean().describe('Some of its actions or messages are left out'),
});
export type StoredFindingDetail = z.infer<typeof StoredFindingDetail>;

export const FindingHistoryQuery = PageRequest.extend({
  key: z.string().min(1).max(limits.titleLength).optional(),
  cause: FindingCause.optional(),
  state: z.enum(['open', 'cleared']).optional(),
  from: TimeWithOffset.optional().describe('Only those that were open at this time or later'),
});
