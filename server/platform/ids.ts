import { encodeTime, monotonicFactory } from 'ulid';
import { type IdKind, idPrefixes } from '../model/ids';

const ulid = monotonicFactory();

/** A ULID with its kind's prefix. Ids sort in the order that they were made. */
export const newId = (kind: IdKind, now: Date) => `${idPrefixes[kind]}_${ulid(now.getTime()).toLowerCase()}`;

/** Sorts before every id made from this time on. */
export const firstIdAt = (kind: IdKind, time: Date) =>
  `${idPrefixes[kind]}_${encodeTime(time.getTime()).toLowerCase()}`;
