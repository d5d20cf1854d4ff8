import * as z from 'zod';
import { ActionType } from './action';
import { Time } from './fields';
import { limits } from './limits';
import { TargetKind } from './target-kind';
import { TaskState } from './task';

export const SourceLabel = z.object({
  id: z.string(),
  kind: z.string().describe('The system or format that it was read from'),
  name: z.string(),
  live: z.boolean().describe('It is followed as it changes, where a snapshot was imported once'),
  asOf: Time.describe(
    "The time that its work is judged at: a snapshot's last event, or a live one's last reading",
  ),
});
export type SourceLabel = z.infer<typeof SourceLabel>;

export const SourceCounts = z.object({
  briefs: z.int(),
  tasks: z.int(),
  dependencies: z.int(),
  attempts: z.int(),
  daemons: z.int(),
  events: z.int(),
  feedback: z.int(),
  turns: z.int(),
  rollbacks: z.int(),
});
export type SourceCounts = z.infer<typeof SourceCounts>;

export const Source = SourceLabel.extend({
  importedAt: Time.describe('When it was last imported, or attached'),
  path: z.string().nullable().describe("A live source's URL, or its path on the server's machine"),
  fault: z.string().nullable().describe('Why a live source cannot be read now. Its last mirror is kept'),
  readOnly: z.string().nullable().describe('Why no action on its work can be applied from here'),
  targets: z.array(TargetKind).describe('The kinds of its records that actions can be applied to'),
  profiles: z.array(z.string()).describe('The queues that its own system can start a worker for'),
  counts: SourceCounts,
  taskCounts: z.record(TaskState, z.int()),
  warnings: z.array(z.string()).describe('What the last import could not make sense of'),
}).meta({ id: 'Source' });
export type Source = z.infer<typeof Source>;

/** The query of `POST /sources`, whose body is the file itself. */
export const ImportQuery = z.strictObject({
  name: z.string().trim().min(1).max(1000).describe("The file's name"),
});

export const Imported = z
  .object({
    format: z.string(),
    summary: z.string().describe('"38 tasks, 16 links, 34 runs, 353 events, 8 comments"'),
    updated: z.boolean().describe('It had been imported before'),
    source: Source.nullable().describe('Null for a format that holds no tasks, such as spans'),
  })
  .meta({ id: 'Imported' });
export type Imported = z.infer<typeof Imported>;

/** How the console and the command line name a system that can be attached. */
export const SystemLabel = z.object({
  kind: z.string(),
  name: z.string(),
  noun: z.string().describe('What the system calls one source, such as "board"'),
  nouns: z.string().optional().describe('Its plural, unless that adds an s'),
  description: z.string().describe('How Signalbox reads it and acts on it'),
  location: z.enum(['path', 'url']),
  locationHint: z.string(),
  locationExample: z.string(),
  credential: z
    .object({ variable: z.string(), hint: z.string() })
    .optional()
    .describe('The secret that it may ask for, and the variable from which the commands take that'),
});
export type SystemLabel = z.infer<typeof SystemLabel>;

/**
 * The arguments of the `signalbox` command that attaches a system. A URL has no default, so an example stands in for
 * it.
 */
export const attachWords = ({ kind, location, locationExample }: SystemLabel) =>
  location === 'url' ? `attach ${kind} ${locationExample}` : `attach ${kind}`;

export const Attachment = z.strictObject({
  kind: z.string(),
  path: z
    .string()
    .trim()
    .min(1)
    .max(limits.titleLength)
    .optional()
    .describe("A URL, or a path on the server's machine. Without one, the system's usual place"),
  credential: z
    .string()
    .trim()
    .max(limits.titleLength)
    .regex(/^[!-~]+$/, 'Must be letters, digits and punctuation, with no spaces')
    .optional()
    .describe('It is stored, and never shown. Attaching again replaces it'),
});

export const Attached = z
  .object({
    items: z.array(Source).describe('Also those that were attached before'),
    skipped: z
      .array(z.object({ path: z.string(), reason: z.string() }))
      .describe('The sources there that cannot be read'),
  })
  .meta({ id: 'Attached' });
export type Attached = z.infer<typeof Attached>;

/** For each action that cannot be applied to a mirrored task from here: why, and the command that a person can run instead. */
export const UnavailableActions = z.partialRecord(
  ActionType,
  z.object({ why: z.string(), command: z.string().nullable() }),
);
export type UnavailableActions = z.infer<typeof UnavailableActions>;
