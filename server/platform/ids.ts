import { monotonicFactory } from 'ulid';
import { type IdKind, idPrefixes } from '../model/ids';

const ulid = monotonicFactory();

/** A ULID behind its kind's prefix. Ids sort in the order that they were made. */
export const newId = (kind: IdKind, now: Date) => `${idPrefixes[kind]}_${ulid(now.getTime()).toLowerCase()}`;
