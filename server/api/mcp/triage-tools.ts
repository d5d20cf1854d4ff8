// Tools that say what is wrong.
import * as z from 'zod';
import { notFound } from '../../model/errors';
import { Id, NumberedPageRequest } from '../../model/fields';
import type { Finding } from '../../model/finding';
import { explainTask } from '../../triage/findings/explain-task';
import { listFindings } from '../../triage/findings/list-findings';
import { getReport } from '../../triage/report/get-report';
import { pageThatFits, paging, sliceOf, tool } from './tool';

/** A finding without the fields that only the console uses. */
const shownFinding = ({ taskIds, recentOutcomes, tried, remedies, ...finding }: Finding) => ({
  ...finding,
  remedies: remedies.map(({ trial, ...remedy }) => remedy),
});

export const triageTools = {
  get_report: tool({
    description:
      'What has happened since the user left, or since a time: what needs a person now, what finished, what failed and why, what it cost, and what changed. Start here for "how did the night go?".',
    allow: getReport.allow,
    input: getReport.input,
    run: async (ctx, input) => ({ data: await getReport(ctx, input) }),
  }),

  list_findings: tool({
    description:
      "What is stuck and why. Each finding is one root cause, with its evidence, the tasks that it stops, and its remedies, the best first. To take a remedy, pass the fields of its `action` to `act`. Where it has `needsAnswer`, the reason is read by the agent as a person's answer, so get it from the user.",
    allow: listFindings.allow,
    input: z.strictObject({
      key: z.string().optional().describe('Only the finding with this key'),
      limit: paging.limit,
      cursor: NumberedPageRequest.shape.cursor,
    }),
    async run(ctx, { key, limit, cursor }) {
      const { items, ...counts } = await listFindings(ctx, {});
      const findings = items.filter((finding) => !key || finding.key === key).map(shownFinding);
      if (key && findings.length === 0) throw notFound('open finding', key);
      return pageThatFits(limit, (size) =>
        Promise.resolve({ ...sliceOf(findings, size, cursor), ...counts }),
      );
    },
  }),

  explain_task: tool({
    description:
      'Why one task is not moving: a verdict, the chain of what it waits for down to the root cause, and the finding of that root with its remedies.',
    allow: explainTask.allow,
    input: z.strictObject({ id: Id.describe('Of a task. `list_tasks` finds one by its title') }),
    async run(ctx, input) {
      const { finding, ...explanation } = await explainTask(ctx, input);
      return { data: { ...explanation, finding: finding && shownFinding(finding) } };
    },
  }),
};
