// Tools that change something. Each only previews, unless its call says to apply.
import * as z from 'zod';
import { createBrief } from '../../engine/briefs/create-brief';
import { giveVerdicts } from '../../engine/tasks/give-verdicts';
import { ActionDraft, type ActionReport } from '../../model/action';
import { Refusal } from '../../model/errors';
import { Id, Prose } from '../../model/fields';
import { sha256 } from '../../platform/secrets';
import { applyAction } from '../../triage/actions/apply-action';
import { undoAction } from '../../triage/actions/undo-action';
import type { Answer } from './answer';
import { tool } from './tool';

const shownResults = 20;

const apply = z
  .boolean()
  .default(false)
  .describe(
    'Without it nothing changes, and the answer is a preview. Set it only when the user wants this done',
  );

const guard = {
  apply,
  previewId: Id.optional().describe(
    'From the preview. With it, nothing is applied if a target has changed since',
  ),
};

const versionsOf = ({ results }: ActionReport) =>
  Object.fromEntries(
    results.map(({ targetId, outcome, version }) => [targetId, outcome === 'applied' ? version : null]),
  );

/** A digest, since the versions of many targets would not fit in an answer. */
const previewIdOf = (preview: ActionReport) =>
  sha256(JSON.stringify(Object.entries(versionsOf(preview)).sort())).slice(0, 16);

function describe({ results, ...report }: ActionReport, lead: string): Answer {
  const having = (outcome: string) => results.filter((result) => result.outcome === outcome);
  const [failed, skipped, applied] = [having('failed'), having('skipped'), having('applied')];
  const counts = { applied: applied.length, skipped: skipped.length, failed: failed.length };
  return {
    lead,
    data: { ...report, counts, results: [...failed, ...skipped, ...applied].slice(0, shownResults) },
  };
}

const previewLead =
  'This is a preview, and nothing has changed. To carry it out, call again with `apply: true`';

function outcomeOf(report: ActionReport): Answer {
  const count = report.results.filter(({ outcome }) => outcome === 'applied').length;
  const lead =
    count > 0 ? `Applied to ${count} of ${report.results.length} targets.` : 'Nothing was changed.';
  return describe(report, `${lead} The audit log has it as ${report.id}.`);
}

async function previewOrApply(
  { apply, previewId }: { apply: boolean; previewId?: string },
  take: (how: { dryRun: boolean; expectedVersions?: object }) => Promise<ActionReport>,
): Promise<Answer> {
  if (apply && !previewId) return outcomeOf(await take({ dryRun: false }));
  const preview = await take({ dryRun: true });
  if (!apply) return describe(preview, `${previewLead} and \`previewId: "${previewIdOf(preview)}"\`.`);
  if (previewIdOf(preview) !== previewId)
    throw new Refusal('conflict', 'The targets have changed since that preview. Preview it again.');
  return outcomeOf(await take({ dryRun: false, expectedVersions: versionsOf(preview) }));
}

const reason = Prose.optional().describe(
  "Why, for the audit log. Needed to apply. For unblock, answer, advise and rerun the agent reads it as a person's words",
);

export const actionTools = {
  act: tool({
    description:
      "Preview or apply an operator's action, such as a finding's remedy. Give `type`, and either one list of targets or a `filter`. unblock releases a blocked task; answer replies to a question; advise tells a running agent something; retarget moves work `to` another daemon or queue; poke ends a back-off or wakes a daemon; adjust changes limits and caps; hold, pause and drain park a task, a queue and a daemon, and resume ends the last two; rerun runs finished work again; cancel ends it; acknowledge and snooze quiet a finding's alerts. The preview says what would change, and whether it can be undone.",
    allow: applyAction.allow,
    changes: true,
    // `decision` is left out: the other system records it as a person's statement, so an assistant may not give it.
    input: ActionDraft.omit({ decision: true }).extend({ reason, ...guard }),
    run: (ctx, { apply, previewId, reason = apply ? undefined : 'A preview', ...draft }) =>
      previewOrApply({ apply, previewId }, (how) => applyAction(ctx, { ...draft, reason, ...how })),
  }),

  undo: tool({
    description: 'Preview or apply the undo of an action. It restores what is still as that action left it.',
    allow: undoAction.allow,
    changes: true,
    input: z.strictObject({ id: Id.describe('Of the action'), reason: Prose.optional(), apply }),
    async run(ctx, { id, apply, reason = apply ? undefined : 'A preview' }) {
      const report = await undoAction(ctx, { id, reason, dryRun: !apply });
      return apply ? outcomeOf(report) : describe(report, `${previewLead}.`);
    },
  }),

  review: tool({
    description:
      "Preview or give a verdict on the results of finished tasks: approve them, or request changes, which runs them again with `text` as a person's feedback. A verdict cannot be undone.",
    allow: giveVerdicts.allow,
    changes: true,
    input: giveVerdicts.input.omit({ dryRun: true, expectedVersions: true }).extend(guard),
    run: (ctx, { apply, previewId, ...request }) =>
      previewOrApply({ apply, previewId }, (how) => giveVerdicts(ctx, { ...request, ...how })),
  }),

  submit_brief: tool({
    description:
      "Preview or submit new work: a brief in Markdown, with its tasks. Each task needs a `title` and a `queue` that a daemon serves, and its `dependsOn` may name another's `ref`.",
    allow: createBrief.allow,
    changes: true,
    input: createBrief.input.extend({ apply }),
    async run(ctx, { apply, ...draft }) {
      if (!apply) {
        const tasks = draft.tasks.map(({ title, queue, dependsOn }) => ({ title, queue, dependsOn }));
        const lead = `${previewLead}. Its fields are valid; its queues and dependencies are checked then.`;
        return { lead, data: { title: draft.title, tasks } };
      }
      const { id, title, tasks } = await createBrief(ctx, draft);
      return {
        lead: `Submitted as ${id}.`,
        data: { id, title, tasks: tasks.map(({ id, title, queue, state }) => ({ id, title, queue, state })) },
      };
    },
  }),
};
