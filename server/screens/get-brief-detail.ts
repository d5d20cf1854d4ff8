import * as z from 'zod';
import { summariseBriefs } from '../engine/readers/brief';
import { usageOfBrief } from '../engine/readers/usage';
import { BriefSummary } from '../model/brief';
import { notFound } from '../model/errors';
import { ById } from '../model/fields';
import { Finding } from '../model/finding';
import { Usage } from '../model/spend';
import { verb } from '../platform/verb';
import { toFindings } from '../triage/findings/current-diagnosis';
import { briefTrouble } from './brief-trouble';

const shownFindings = 3;

export const getBriefDetail = verb({
  summary: 'A brief less its text and tasks, with what stops it',
  allow: ['viewer'],
  input: ById,
  output: BriefSummary.extend({
    sourceName: z.string().nullable(),
    findings: z.array(Finding).describe('The worst few'),
    findingCount: z.int(),
    usage: Usage,
    stoppedCount: z.int().describe('Its tasks that they stop or hold up'),
  }),
  async run(ctx, { id }) {
    const row = await ctx.db.brief.findUnique({
      where: { id },
      include: { source: { select: { name: true } } },
    });
    const [summary] = row ? await summariseBriefs(ctx.db, [row]) : [];
    if (!row || !summary) throw notFound('brief', id);
    const { roots, stoppedCount } = await briefTrouble(ctx, id);
    return {
      ...summary,
      sourceName: row.source?.name ?? null,
      findings: await toFindings(ctx.db, roots.slice(0, shownFindings)),
      findingCount: roots.length,
      usage: await usageOfBrief(ctx.db, row),
      stoppedCount,
    };
  },
});
