import type { Source } from '../platform/generated/client';
import type { Settings } from '../platform/settings';
import { findHermes } from './live/run-hermes';

/** Why no action on a source's work can be applied from here. Null if one can. */
export function readOnlyReason(
  { path, fault }: Pick<Source, 'path' | 'fault'>,
  settings: Pick<Settings, 'hermes'>,
): string | null {
  if (path === null) return 'An imported snapshot is read-only. Act on it where its system runs.';
  if (fault !== null) return `Its board cannot be read, so the effect could not be checked. ${fault}`;
  if (findHermes(settings)) return null;
  return `The server has no "${settings.hermes.command}" command. Run it yourself, or set SIGNALBOX_HERMES_COMMAND.`;
}
