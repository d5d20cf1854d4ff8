import { statSync } from 'node:fs';

/** A source's location is either a URL or a path. */
export const isUrl = (location: string) => /^https?:\/\//i.test(location);

/** Undefined for a path that is missing, or that we may not look at. */
export function statOf(path: string) {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

export const isFolder = (path: string) => statOf(path)?.isDirectory() ?? false;
