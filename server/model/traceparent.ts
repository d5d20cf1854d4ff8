import { ulidToUUID, uuidToULID } from 'ulid';
import { idPrefixes } from './ids';

const prefix = `${idPrefixes.attempt}_`;

/**
 * An attempt's trace id is its own id in hex: both are 128 bits, so a span finds its attempt without a lookup table.
 */
export const traceIdOf = (attemptId: string) =>
  ulidToUUID(attemptId.slice(prefix.length).toUpperCase()).replaceAll('-', '').toLowerCase();

/** The attempt that a trace id of 32 hex digits would belong to, if there is such an attempt. */
export const attemptIdOfTrace = (traceId: string) =>
  prefix + uuidToULID(traceId.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')).toLowerCase();

/** The span that stands for the attempt itself, and is the parent of its topmost spans. */
export const rootSpanIdOf = (attemptId: string) => traceIdOf(attemptId).slice(16);

/** A W3C `traceparent`, marked as sampled. */
export function traceparentOf(attemptId: string): string {
  const traceId = traceIdOf(attemptId);
  return `00-${traceId}-${traceId.slice(16)}-01`;
}
