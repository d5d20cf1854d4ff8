import { Refusal } from '../../model/errors';
import { limits } from '../../model/limits';
import { scanJson } from '../../model/scan-json';
import { plural } from '../../model/text';
import { parseJson } from '../../provenance/otlp/json';
import { unreadable } from '../source-file';

/** The requests in an exported file: one, an array of them, or one to a line as a collector writes. */
export function requestsIn(text: string): unknown[] {
  // Each line is measured again as it is parsed, but many lines can be too dense together.
  scanJson(text);
  // Python's protobuf library can keep the fields' own names. OTLP has no other keys: an attribute's is a value.
  if (/"resource_spans"\s*:/.test(text)) text = text.replace(/"[a-z_]{1,40}"(?=\s*:)/g, camelCase);

  const [, first] = /^([^\r\n]+)[\r\n]/.exec(text.trim()) ?? [];
  const requests: unknown[] = [];
  for (const document of first && isJson(first) ? lines(text) : [parseJson(text, () => 'The file')]) {
    for (const request of Array.isArray(document) ? document : [document]) {
      if (requests.push(unwrap(request)) > limits.batchSpans)
        throw new Refusal('too_large', `One file may hold ${plural(limits.batchSpans, 'request')} at most.`);
    }
  }
  return requests;
}

function isJson(line: string): boolean {
  try {
    JSON.parse(line);
    return true;
  } catch {
    return false;
  }
}

/** One at a time, since a list of all lines would be long even where they are all blank. */
function* lines(text: string): Generator<unknown> {
  for (const { 0: line, index } of text.matchAll(/\S[^\r\n]*/g))
    yield parseJson(line, () => `Line ${lineAt(text, index)}`);
}

function lineAt(text: string, index: number): number {
  let line = 1;
  for (let at = 0; at < index; at += 1)
    if (text[at] === '\n' || (text[at] === '\r' && text[at + 1] !== '\n')) line += 1;
  return line;
}

const camelCase = (key: string) => key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());

/** The query APIs of Tempo and Jaeger put the request under `trace` and `result`. */
function unwrap(document: unknown): unknown {
  if (typeof document !== 'object' || document === null)
    throw unreadable('It holds something other than OTLP requests.');
  const { trace, result } = document as Record<string, unknown>;
  return trace ?? result ?? document;
}
