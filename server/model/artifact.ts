import * as z from 'zod';
import { Time } from './fields';
import { limits } from './limits';
import { plural, textBytes } from './text';

/** A backslash parts folders on Windows, and a mark of direction can make `exe.txt` of `txt.exe`. */
export const unfitForNames = /[\\\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** A relative path that stays inside whichever folder it is joined to. */
export const ArtifactName = z
  .string()
  .refine((name) => name.search(unfitForNames) < 0, 'Must not hold a backslash or a control character')
  .refine(
    (name) => name.split('/').every((part) => !['', '.', '..'].includes(part)),
    'Must be a name such as report.pdf or charts/sales.png, with no part that is empty, "." or ".."',
  )
  .refine(
    (name) =>
      textBytes(name) <= limits.artifactNameBytes &&
      name.split('/').every((part) => textBytes(part) <= limits.fileNameBytes),
    `Must be at most ${limits.artifactNameBytes} bytes long, and ${limits.fileNameBytes} between slashes`,
  );

export const Artifact = z
  .object({
    id: z.string(),
    taskId: z.string(),
    attemptId: z.string(),
    name: z.string(),
    bytes: z.int(),
    sha256: z.string().describe('In hexadecimal'),
    mediaType: z.string(),
    isText: z.boolean().describe('It is UTF-8, with no NUL'),
    createdAt: Time,
    removedAt: Time.nullable().describe('When retention took its bytes'),
  })
  .meta({ id: 'Artifact' });
export type Artifact = z.infer<typeof Artifact>;

/** The images that a browser draws. None can run anything from an `<img>`. */
export const isImage = ({ mediaType }: Pick<Artifact, 'mediaType'>) =>
  /^image\/(png|jpeg|gif|webp|avif|svg\+xml)$/.test(mediaType);

/** Whether one name is a folder of the other, so that no file system could hold both. */
export const collide = (a: string, b: string) => a.startsWith(`${b}/`) || b.startsWith(`${a}/`);

/**
 * Why one attempt cannot keep these files, if it cannot. The name comes on a line of its own, so that like failures of
 * many tasks are one finding.
 */
export function pastLimits(files: Pick<Artifact, 'name' | 'bytes'>[]): string | undefined {
  const large = files.find(({ bytes }) => bytes > limits.artifactBytes);
  if (large)
    return `Artifact refused: it is larger than the limit of ${fileSize(limits.artifactBytes)}.\nIts name is "${large.name}".`;
  if (files.length > limits.artifacts)
    return `Artifacts refused: an attempt may keep at most ${plural(limits.artifacts, 'file')}.`;
  if (files.reduce((sum, { bytes }) => sum + bytes, 0) > limits.attemptArtifactBytes)
    return `Artifacts refused: an attempt may keep at most ${fileSize(limits.attemptArtifactBytes)} of files.`;
  return undefined;
}

/** "812 B", "4.2 KiB", "100 MiB". */
export function fileSize(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  const amount = bytes / 1024 ** power;
  return `${Number(amount.toFixed(amount < 10 ? 1 : 0))} ${['B', 'KiB', 'MiB', 'GiB'][power]}`;
}
