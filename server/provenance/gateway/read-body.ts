import { scanJson } from '../../model/scan-json';
import { type Fields, isFields, parseFields, show } from './json';

/** Up to this size no JSON is costly to parse, however dense it is. */
const harmlessBytes = 2 ** 20;

/**
 * Parses a request's body, which is all that its first byte should wait for. `exactJson` parses it again for the
 * record, keeping the digits of long numbers. Both are absent if it is no JSON object.
 */
export function readBody(body: Buffer | undefined): { json?: Fields; exactJson: () => Fields | undefined } {
  const source = (body?.toString() ?? '').replace(/^\uFEFF/, '');
  // A body that is too dense to parse is refused, since it could not be checked for `background`.
  if (source.length > harmlessBytes) scanJson(source);
  let parsed: unknown;
  try {
    parsed = JSON.parse(source);
  } catch {
    // It is forwarded all the same, for the upstream to judge.
  }
  const json = isFields(parsed) ? parsed : undefined;
  return { json, exactJson: () => json && (parseFields(source) ?? json) };
}

/**
 * The parts of a body that are the same in its retry. Codex writes the fields of `client_metadata`, which change no
 * answer, in another order when it retries a stream.
 */
export function identityOf(body: Buffer, json: Fields | undefined): Buffer[] {
  if (!isFields(json?.client_metadata)) return [body];
  const metadata = Buffer.from(`"client_metadata":${show(json.client_metadata)}`);
  const start = body.lastIndexOf(metadata);
  return start < 0 ? [body] : [body.subarray(0, start), body.subarray(start + metadata.length)];
}
