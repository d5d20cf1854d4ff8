import { encodeTime } from 'ulid';
import { type IdKind, idPrefixes } from '../model/ids';
import { sha256 } from '../platform/secrets';

/**
 * Our id for a record of a source. It is the same at every import, so links to it keep working and
 * nothing is stored twice. Ids sort by `at`, and then by `key` if that is a whole number.
 */
export type MirrorIds = (kind: IdKind, at: Date, key: string | number) => string;

export function mirrorIds(sourceId: string): MirrorIds {
  const ofSource = sha256(sourceId).slice(0, 8);
  return (kind, at, key) => {
    const tail =
      typeof key === 'number'
        ? ofSource + key.toString(16).padStart(8, '0')
        : sha256(`${sourceId}\n${key}`).slice(0, 16);
    return `${idPrefixes[kind]}_${encodeTime(Math.max(0, at.getTime())).toLowerCase()}${tail}`;
  };
}
