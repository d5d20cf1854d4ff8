import * as z from 'zod';
import { Id, Name, Time } from './fields';
import { limits } from './limits';
import { dollars, exactDollars } from './dollars';

const notNegative = 'Must not be negative';
const Dollars = z.number().min(0, notNegative).max(limits.capUsd);
const Tokens = z.int().min(0, notNegative).max(limits.capTokens);

/** The caps of a task or a brief, as a request gives them. */
export const NewCaps = z.strictObject({
  maxCostUsd: Dollars.nullish().describe('Model calls are refused once they have cost this much'),
  maxTokens: Tokens.nullish().describe('The same, in input and output tokens together'),
});

export const Caps = z.object({ maxCostUsd: z.number().nullable(), maxTokens: z.int().nullable() });
export type Caps = z.infer<typeof Caps>;

export const Usage = z
  .object({
    calls: z.int().describe('Model calls, with those that failed and those that were reused'),
    reusedCalls: z.int().describe('Replayed or coalesced, and so not billed again'),
    reportedCalls: z.int().describe('Reports of a daemon, which the gateway did not see'),
    uncountedCalls: z.int().describe('May have been billed, and stated no tokens or not all of them'),
    unpricedCalls: z.int().describe('Stated tokens, and have no cost'),
    inputTokens: z.int().describe('With cached input'),
    outputTokens: z.int(),
    costUsd: z.number().nullable().describe('The sum of the costs that are known. Null if none is'),
    costIsPartial: z.boolean().describe('Some calls are uncounted or unpriced, so the true cost is higher'),
  })
  .meta({ id: 'Usage' });
export type Usage = z.infer<typeof Usage>;

/** What calls add up to. An unknown cost adds nothing to `costUsd`, so only `toUsage` may show it. */
export type Totals = Omit<Usage, 'costUsd' | 'costIsPartial'> & { costUsd: number };

const noTotals: Totals = {
  calls: 0,
  reusedCalls: 0,
  reportedCalls: 0,
  uncountedCalls: 0,
  unpricedCalls: 0,
  inputTokens: 0,
  outputTokens: 0,
  costUsd: 0,
};
export const totalNames = Object.keys(noTotals) as (keyof Totals)[];

/** Costs are kept to twelve places. Rounding to that takes away the error of adding binary fractions. */
export const exactly = (costUsd: number) => Number(costUsd.toPrecision(15)).toFixed(12);

/** The usage of several things together. */
export function toUsage(parts: (Partial<Totals> | Usage | null | undefined)[] = []): Usage {
  const totals = { ...noTotals };
  for (const part of parts) for (const name of totalNames) totals[name] += part?.[name] ?? 0;
  const costUsd = Number(exactly(totals.costUsd));
  const costIsPartial = totals.uncountedCalls + totals.unpricedCalls > 0;
  return { ...totals, costUsd: costIsPartial && costUsd === 0 ? null : costUsd, costIsPartial };
}

/** False if the tokens are 0 only because no call stated them. */
export const knowsTokens = ({ uncountedCalls, inputTokens, outputTokens }: Usage) =>
  uncountedCalls === 0 || inputTokens + outputTokens > 0;

/** Where another system has not told us what it spent, a cost of 0 would be false. */
export const unlessMirrored = (usage: Usage, sourceId: string | null): Usage =>
  sourceId && usage.reportedCalls === 0 ? { ...usage, costUsd: null, costIsPartial: true } : usage;

export const Cost = Usage.pick({ costUsd: true, costIsPartial: true });
export type Cost = z.infer<typeof Cost>;

/** The cost of several things together. Null if none of them has one. */
export function addCosts(costs: (Cost | null)[]): Cost | null {
  const parts = costs.filter((cost) => cost !== null);
  if (parts.length === 0) return null;
  const { costUsd, costIsPartial } = toUsage(
    parts.map((cost) => ({ costUsd: cost.costUsd ?? 0, unpricedCalls: Number(cost.costIsPartial) })),
  );
  return { costUsd, costIsPartial };
}

export function formatCost({ costUsd, costIsPartial }: Cost): string {
  if (costUsd === null) return 'unknown';
  return `${costIsPartial ? 'at least ' : ''}${dollars(costUsd)}`;
}

type Capped = Caps & { usage: Usage };

export const tokensOf = (usage: Usage) => usage.inputTokens + usage.outputTokens;

/** What is left of a cap, which is 0 or less once it is reached. Null for the unit in which there is none. */
export const leftOf = ({ maxCostUsd, maxTokens, usage }: Capped) => ({
  costUsd: maxCostUsd === null ? null : Number(exactly(maxCostUsd)) - (usage.costUsd ?? 0),
  tokens: maxTokens === null ? null : maxTokens - tokensOf(usage),
});

export const hasReached = (cap: Capped) =>
  Object.values(leftOf(cap)).some((left) => left !== null && left <= 0);

export interface TokenCounts {
  /** With cache reads and writes. */
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
  /** The part of the cache writes that is kept for an hour, which costs more. */
  cacheWrite1hTokens: number;
}

/** The tokens of one call. Those that other models used for it are part of the counts. */
export type CallTokens = TokenCounts & { otherModels?: (TokenCounts & { model: string })[] | null };

const PerMillion = z.number().min(0, notNegative).max(1e6);

/** In dollars a million tokens. */
export const Price = z.strictObject({
  input: PerMillion,
  output: PerMillion,
  cacheRead: PerMillion.nullish().describe('The price of input, if left out'),
  cacheWrite: PerMillion.nullish().describe('The price of input, if left out'),
});
export type Price = z.infer<typeof Price>;

const ReportedTokens = Tokens.max(1e12).optional();

export const UsageReport = z.strictObject({
  model: Name.optional(),
  provider: Name.optional(),
  inputTokens: ReportedTokens.describe('Since the last report, with cache reads and writes'),
  cacheReadTokens: ReportedTokens,
  cacheWriteTokens: ReportedTokens,
  outputTokens: ReportedTokens,
  costUsd: Dollars.max(1e6).optional().describe('Since the last report. If left out, the tokens are priced'),
  final: z.boolean().default(false).describe('The work is over, so a cap need not stop it'),
});
export type UsageReport = z.input<typeof UsageReport>;

export const UsageReceipt = z
  .object({
    counted: z.boolean().describe('False if it held nothing, or if the gateway counts for this attempt'),
    stopped: z.string().nullable().describe('Why a cap has ended the attempt, if one has. Stop the work'),
    remaining: z
      .object({ costUsd: z.number().nullable(), tokens: z.int().nullable() })
      .describe('What is left under the nearest caps. Null where there is none'),
  })
  .meta({ id: 'UsageReceipt' });
export type UsageReceipt = z.infer<typeof UsageReceipt>;

const ModelName = Name.toLowerCase().describe('As requests name it. Case does not matter');
export const NewPrice = Price.extend({ model: ModelName });
export type NewPrice = z.input<typeof NewPrice>;

export const PriceChange = z.object({
  model: z.string(),
  summary: z.string(),
  releasedCount: z.int().describe('The tasks that were blocked for lack of this price'),
});
export type PriceChange = z.infer<typeof PriceChange>;

export const PriceList = z.object({
  items: z.array(
    Price.extend({
      model: z.string(),
      origin: z.enum(['admin', 'file']).describe("An admin's price overrides one in `SIGNALBOX_PRICES`"),
      setBy: z.string().nullable(),
      setAt: Time.nullable(),
    }),
  ),
  nextCursor: z.string().nullable(),
  missing: z
    .array(z.string())
    .describe('The first 500 models that were called, or refused, and have no price'),
  missingCount: z.int(),
});
export type PriceList = z.infer<typeof PriceList>;

export function describePrice({ input, output, cacheRead, cacheWrite }: Price): string {
  const parts = { in: input, 'cache read': cacheRead, 'cache write': cacheWrite, out: output };
  const given = Object.entries(parts).flatMap(([name, value]) =>
    value == null ? [] : `${exactDollars(value)} ${name}`,
  );
  return `${given.join(', ')} a million tokens`;
}

export const SpendQuery = z.strictObject({
  by: z.enum(['queue', 'model', 'brief']).default('queue'),
  days: z.coerce.number<number | string>().int().min(1).max(92).default(14),
  to: z.iso.date().optional().describe('The last day, in UTC. Today if left out'),
  queue: Name.optional(),
  model: Name.optional(),
  briefId: Id.optional(),
});
export type SpendQuery = z.input<typeof SpendQuery>;

const Figures = z.object({
  usage: Usage,
  waste: Usage.describe('The part of it that went into rolled-back turns and failed attempts'),
});
const Day = Figures.extend({ day: z.iso.date() });

export const SpendReport = Figures.extend({
  by: SpendQuery.shape.by.unwrap(),
  from: z.iso.date(),
  to: z.iso.date(),
  briefTitle: z.string().nullable().describe('Of the brief that it is limited to'),
  rolledBack: Usage.describe('The waste in rolled-back turns'),
  failed: Usage.describe('The rest of the waste: in attempts that failed, timed out or lost their lease'),
  days: z.array(Day).describe('Every day, oldest first'),
  groupCount: z.int(),
  groups: z
    .array(
      Figures.extend({
        key: z
          .string()
          .nullable()
          .describe("A queue, a model or a brief's id. Null for calls that have none"),
        title: z.string().nullable(),
        isRemoved: z.boolean().describe('It is a brief that retention has removed'),
        days: z.array(Day).describe('The days on which it made calls'),
      }),
    )
    .describe('The 100 that cost most'),
}).meta({ id: 'SpendReport' });
export type SpendReport = z.infer<typeof SpendReport>;
