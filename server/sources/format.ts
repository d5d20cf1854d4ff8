import type { Imported } from '../model/source';
import { anyOf } from '../model/text';
import type { Context } from '../platform/context';
import type { Mirror } from './mirror';
import type { MirrorIds } from './mirror-ids';
import { type SourceFile, unreadable } from './source-file';

/** How one system's files are found, recognised and read. */
export type Format = MirrorFormat | Importer;

interface FileKind {
  /** With its article, as in "It is not an OTLP file of spans." */
  label: string;
  /** Must also be true for a file of its kind that is cut off, so that the error names the real cause. */
  recognises: (file: SourceFile) => boolean;
  /** If the folder is the system's own, the files in it that may be read. No other is then touched. */
  filesIn?: (folder: string) => string[] | undefined;
  /** A name for one of its files, where the base name would not tell it from others. */
  nameOf?: (path: string) => string | undefined;
  /** Writes a consistent copy of a file that cannot simply be uploaded as it lies on disk. */
  copy?: (path: string, destination: string) => Promise<void>;
}

/** A format that holds tasks. Reading it needs no database, so `doctor` can use it too. */
export interface MirrorFormat extends FileKind {
  /**
   * Throws `unreadable` for a damaged file. Text must be masked before it is clipped, or half a secret could
   * stay.
   */
  read: (file: SourceFile, mask?: (text: string) => string) => Promise<ParsedFile>;
}

/** A format that holds no tasks, and so becomes no source. It stores its records itself. */
export interface Importer extends FileKind {
  store: (ctx: Context, file: SourceFile) => Promise<Omit<Imported, 'format'>>;
}

export interface ParsedFile {
  /** Texts that a later version of the same file would share with this one, and other files would not. */
  marks: string[];
  /** What it holds, in its own system's words: "38 tasks, 16 links". */
  summary: string;
  toMirror: (ids: MirrorIds) => Mirror;
}

export function formatOf<Known extends Format>(formats: Known[], file: SourceFile): Known {
  const format = formats.find((format) => format.recognises(file));
  if (format) return format;
  throw unreadable(`It is not ${anyOf(formats.map(({ label }) => label))}.`);
}
