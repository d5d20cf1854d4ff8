import { type CallTokens, exactly, type Price, type TokenCounts } from '../../model/spend';
import type { Db } from '../../platform/database';
import type { Settings } from '../../platform/settings';

export type PriceSettings = Pick<Settings, 'prices' | 'upstreams'>;

/** A model, and the upstream or provider that served it. */
export interface Served {
  model: string | null;
  upstream: string | null;
}

/** The cost in dollars of tokens that were used at some time. */
export type Tariff = (tokens: TokenCounts, at: Date) => number;

const given =
  ({ input, output, cacheRead, cacheWrite }: Price): Tariff =>
  ({ inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens }) =>
    (Math.max(0, inputTokens - cacheReadTokens - cacheWriteTokens) * input +
      cacheReadTokens * (cacheRead ?? input) +
      cacheWriteTokens * (cacheWrite ?? input) +
      outputTokens * output) /
    1e6;

/**
 * The price in the list that comes with Signalbox. One model costs different amounts at different providers, so the
 * upstream is looked up by its address, then by its name, and only then is the model's maker assumed.
 */
async function listed(model: string, upstream: string | null, url: string | undefined) {
  // The list is a megabyte of code, which a server that makes no model calls need not load.
  const { calcPrice } = await import('@pydantic/genai-prices');
  const [, maker, bare = model] = /^([^/]+)\/(.+)$/.exec(model) ?? [];
  const found = [
    url && { name: model, providerApiUrl: url },
    upstream && { name: model, providerId: upstream },
    maker && { name: bare, providerId: maker },
    { name: bare },
  ]
    .filter((lookup) => !!lookup)
    // The list also has models that are priced by the image or the second, and for those it would answer 0.
    .find(({ name, ...options }) => calcPrice({}, name, options)?.model_price.input_mtok !== undefined);
  if (!found) return undefined;

  const { name, ...options } = found;
  return ((tokens, timestamp) => {
    const usage = {
      // The library throws if the parts exceed the whole, and an upstream can say anything.
      input_tokens: Math.max(tokens.inputTokens, tokens.cacheReadTokens + tokens.cacheWriteTokens),
      cache_read_tokens: tokens.cacheReadTokens,
      cache_write_tokens: tokens.cacheWriteTokens,
      cache_write_1h_tokens: Math.min(tokens.cacheWrite1hTokens, tokens.cacheWriteTokens),
      output_tokens: tokens.outputTokens,
    };
    return calcPrice(usage, name, { ...options, timestamp })?.total_price ?? NaN;
  }) satisfies Tariff;
}

/** A search of the list takes up to a millisecond, and stands before every call. Agents choose the names, hence the limit. */
const lookups = new Map<string, Promise<Tariff | undefined>>();
const rememberedLookups = 1000;

/** A model's price in `SIGNALBOX_PRICES`, or else in the list. It takes no query. */
export async function configuredTariff(settings: PriceSettings, { model, upstream }: Served) {
  if (!model) return undefined;
  const price = settings.prices.get(model.toLowerCase());
  if (price) return given(price);
  const url = settings.upstreams.get(upstream ?? '')?.url;
  const key = JSON.stringify([model, upstream, url]);
  if (lookups.size >= rememberedLookups) lookups.clear();
  if (!lookups.has(key)) lookups.set(key, listed(model, upstream, url));
  return lookups.get(key);
}

/** A model's price: an admin's if there is one, or else the configured one. */
export async function tariffOf(db: Db, settings: PriceSettings, served: Served): Promise<Tariff | undefined> {
  if (!served.model) return undefined;
  const [price] = await db.$queryRaw<
    Price[]
  >`SELECT * FROM price WHERE model = ${served.model.toLowerCase()}`;
  return price ? given(price) : configuredTariff(settings, served);
}

/** What a call cost, as a decimal. Null unless every model that took part in it has a price. */
export async function costOf(
  tariffFor: (model: string | null) => Promise<Tariff | undefined>,
  { model, at }: { model: string | null; at: Date },
  { otherModels, ...total }: CallTokens,
): Promise<string | null> {
  const others = otherModels ?? [];
  const own = { ...total };
  for (const name of Object.keys(noTokens) as (keyof TokenCounts)[])
    own[name] = Math.max(
      0,
      others.reduce((left, other) => left - other[name], total[name]),
    );

  let costUsd = 0;
  for (const part of [{ ...own, model }, ...others])
    costUsd += (await tariffFor(part.model))?.(part, at) ?? NaN;
  return Number.isNaN(costUsd) ? null : exactly(costUsd);
}

export const noTokens: TokenCounts = {
  inputTokens: 0,
  outputTokens: 0,
  cacheReadTokens: 0,
  cacheWriteTokens: 0,
  cacheWrite1hTokens: 0,
};
