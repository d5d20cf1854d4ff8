import type { ActionDraft } from '../model/action';
import type { FindingCause } from '../model/finding';
import type { Mirror, SourceFacts, TaskFacts } from './mirror';
import type { MirrorIds } from './mirror-ids';
import { type SourceFile, unreadable } from './source-file';

export interface Format {
  /** Becomes the source's `kind`. */
  kind: string;
  /** "a Hermes board" */
  label: string;
  /** Must also claim a file of its kind that is cut off, so that the complaint names the real cause. */
  recognises: (file: SourceFile) => boolean;
}

/** A file that has been read and found sound. */
export interface Reading {
  /** Texts that a later version of the same file would share with this one, and other files would not. */
  marks: string[];
  /** What it holds, in its own system's words: "38 tasks, 16 links". */
  summary: string;
  toMirror: (ids: MirrorIds) => Mirror;
}

/** What decides which of its system's commands applies to a mirrored task. */
export interface Standing {
  id: string;
  status: string | null;
  assignee: string;
  /** Blocked by its system's breaker. */
  tripped: boolean;
  /** Refused by a guard that does not pass by itself. */
  guarded: boolean;
  blockedBefore: boolean;
  /** Its claim has run out. */
  expired: boolean;
}

export type StandingRow = { queue: string; external?: unknown } & Partial<
  Record<'externalId' | 'externalStatus' | 'blockCause', string | null>
>;

export function standingOf(task: StandingRow, expired: boolean): Standing {
  const facts = task.external as TaskFacts | null | undefined;
  return {
    id: task.externalId ?? '',
    status: task.externalStatus ?? null,
    assignee: task.queue,
    tripped: task.blockCause === 'breaker',
    guarded: facts?.guard?.until === null,
    blockedBefore: facts?.blockedBefore ?? false,
    expired,
  };
}

/** A finding on mirrored work, as far as that system's own commands need to know it. */
export interface Trouble {
  cause: FindingCause;
  tasks: Standing[];
  /** The queue that a misspelt one resembles. */
  suggestion?: string;
  facts: SourceFacts;
  /** The file of a live source. */
  path: string | null;
}

export interface Fix {
  label: string;
  action: Pick<ActionDraft, 'type' | 'to'>;
  command: string;
  needsAnswer?: boolean;
  /** Why only the command does it, and not the action. */
  unavailable?: string;
}

/** A format that holds tasks. It needs no database, so `doctor` can use it too. */
export interface MirrorFormat extends Format {
  /** Throws `unreadable` for a file that is not sound. `mask` is for text that is clipped before it is stored. */
  read: (file: SourceFile, mask?: (text: string) => string) => Reading | Promise<Reading>;
  fixes?: (trouble: Trouble) => Fix[];
}

export function formatOf<Known extends Format>(formats: Known[], file: SourceFile): Known {
  const format = formats.find((format) => format.recognises(file));
  if (format) return format;
  const labels = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(formats.map((f) => f.label));
  throw unreadable(`It is not ${labels}.`);
}
