import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { type Environment, parseVariables, whole } from '../../platform/settings';

const Variables = z.object({
  SIGNALBOX_HERMES_COMMAND: z.string().default('hermes'),
  SIGNALBOX_HERMES_TIMEOUT_MS: whole(100).default(30_000),
});

/** The root that these variables name, by Hermes's own rule. */
export const rootIn = ({ HERMES_KANBAN_HOME, HERMES_HOME }: Environment) =>
  HERMES_KANBAN_HOME || HERMES_HOME || undefined;

export type HermesSettings = ReturnType<typeof readHermesSettings>;

export function readHermesSettings(environment: Environment) {
  const variables = parseVariables(Variables, environment);
  return {
    command: variables.SIGNALBOX_HERMES_COMMAND,
    timeoutMs: variables.SIGNALBOX_HERMES_TIMEOUT_MS,
    root: rootIn(environment) ?? join(homedir(), '.hermes'),
  };
}
