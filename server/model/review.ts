import * as z from 'zod';
import { startUpTokenNames } from './access';
import { ActionRequest } from './action';
import { Score } from './feedback';
import { Id } from './fields';
import { limits } from './limits';
import { Review, type Task, TaskFilter } from './task';

export const VerdictsRequest = z.strictObject({
  verdict: Review,
  taskIds: z.array(Id).min(1).max(limits.batchItems).optional(),
  filter: TaskFilter.refine(
    (filter) => Object.values(filter).some((value) => value !== undefined && String(value).trim()),
    'Must not be empty',
  )
    .optional()
    .describe('In place of `taskIds`: the done tasks that match'),
  text: z.string().max(limits.bulkTextLength).default('').describe('Only an approval may leave it empty'),
  score: Score.optional(),
  reopen: z.boolean().default(true).describe('Whether `request_changes` runs the tasks again'),
  dryRun: ActionRequest.shape.dryRun,
  expectedVersions: ActionRequest.shape.expectedVersions,
});
export type VerdictsRequest = z.input<typeof VerdictsRequest>;

/** The local assistant's token is derived from the admin's, so the two count as one person for approvals. */
const personBehind = (actor: string | null) =>
  actor === startUpTokenNames.localAssistant ? startUpTokenNames.admin : actor;

/** People are told apart by name, as in the audit log, so a new token or session of the same name does not count. */
export function whyNotApprover(
  { needsApproval, submittedBy }: Pick<Task, 'needsApproval' | 'submittedBy'>,
  actor: string,
): string | undefined {
  if (!needsApproval || personBehind(submittedBy) !== personBehind(actor)) return undefined;
  return submittedBy === actor
    ? `It needs approval by someone other than ${actor}, who submitted it.`
    : `It needs approval by a second person, and ${startUpTokenNames.admin} and ${startUpTokenNames.localAssistant} count as one.`;
}
