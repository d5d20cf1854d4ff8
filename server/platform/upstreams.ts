import { StartupError } from './startup-error';

interface Upstream {
  /** The base that its provider documents, with no slash at its end. */
  url: string;
  /** A local model server may need none. */
  key?: string;
}

/** The gateway's upstreams by name, from `SIGNALBOX_UPSTREAM_<NAME>_URL` and `_KEY`. No error repeats a value. */
export function readUpstreams(environment: Record<string, string | undefined>): Map<string, Upstream> {
  const upstreams = new Map<string, Upstream>();
  for (const variable of Object.keys(environment).filter((name) => name.startsWith('SIGNALBOX_UPSTREAM_'))) {
    const [, stem, name] = /^(SIGNALBOX_UPSTREAM_(\w[\w-]*))_(?:URL|KEY)$/.exec(variable) ?? [];
    if (!name) throw new StartupError(`${variable} must be named SIGNALBOX_UPSTREAM_<NAME>_URL or _KEY.`);

    const [text, key] = [environment[`${stem}_URL`]?.trim(), environment[`${stem}_KEY`]?.trim()];
    if (!text) throw new StartupError(`${variable} is set, and ${stem}_URL is not.`);
    const url = URL.canParse(text) ? new URL(text) : undefined;
    if (!url || !/^https?:$/.test(url.protocol) || url.href !== url.origin + url.pathname)
      throw new StartupError(`${stem}_URL must be an http or https URL, with no user, query or fragment.`);
    if (key && !/^[!-~]+$/.test(key))
      throw new StartupError(`${stem}_KEY must be printable ASCII with no spaces.`);

    upstreams.set(name.toLowerCase(), { url: url.href.replace(/\/+$/, ''), key: key || undefined });
  }
  return upstreams;
}
