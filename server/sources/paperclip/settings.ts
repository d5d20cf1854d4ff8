import * as z from 'zod';
import { type Environment, parseVariables, whole } from '../../platform/settings';

export const credentialVariable = 'PAPERCLIP_API_KEY';

const Variables = z.object({
  [credentialVariable]: z
    .string()
    .trim()
    .regex(/^[!-~]*$/, 'must be letters, digits and punctuation, with no spaces')
    .optional(),
  SIGNALBOX_PAPERCLIP_TIMEOUT_MS: whole(100).default(10_000),
  // Paperclip starts a reconciled issue from a job that runs every 15 s.
  SIGNALBOX_PAPERCLIP_WAIT_MS: whole(100).default(25_000),
});

export function readPaperclipSettings(environment: Environment) {
  const variables = parseVariables(Variables, environment);
  return {
    credential: variables[credentialVariable],
    timeoutMs: variables.SIGNALBOX_PAPERCLIP_TIMEOUT_MS,
    waitMs: variables.SIGNALBOX_PAPERCLIP_WAIT_MS,
  };
}
