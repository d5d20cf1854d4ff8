import type { Protocol } from './protocols/protocol';

const version = String.raw`/v\d+(?:(?:alpha|beta)\d*)?`;
const [leading, anywhere, last] = [`^${version}(?=/)`, `${version}(?:/|$)`, `${version}$`].map(
  (source) => new RegExp(source),
) as [RegExp, RegExp, RegExp];

/** Splits `/v1/messages` into its version and the rest. Clients differ on whether the version is part of the base. */
export function splitVersion(path: string): { version?: string; rest: string } {
  const version = leading.exec(path)?.[0];
  return { version, rest: path.slice(version?.length) };
}

/**
 * The URLs to which an endpoint's path may have to be added, likeliest first.
 *
 * Anthropic's and Google's SDKs add the version to the base that a provider documents. OpenAI's add nothing, so such a
 * base is whole, whether it ends in `/v1`, in `/v1beta/openai` or in `/inference`. But operators also leave the `/v1`
 * off, and a URL does not show which of the two it is.
 */
export function basesOf(url: string, family: Protocol['family'], clientVersion?: string): string[] {
  const path = url.replace(/^\w+:\/\/[^/]*/, '');
  if (last.test(path)) return [url];
  const versioned = url + (clientVersion ?? (family === 'gemini' ? '/v1beta' : '/v1'));
  if (family === 'anthropic') return [versioned];
  return anywhere.test(path) ? [url, versioned] : [versioned, url];
}
