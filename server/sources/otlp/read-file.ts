import { Refusal } from '../../model/errors';
import { limits } from '../../model/limits';
import { scanJson } from '../../model/scan-json';
import { plural } from '../../model/text';
import { parseJson } from '../../provenance/otlp/json';
import { unreadable } from '../source-file';
import { fromFlatSpan, isFlatSpan } from './flat-span';
import { fromJaeger, isJaegerTrace } from './jaeger';

/** The requests in an exported file: one, an array of them, or one to a line as a collector writes. */
export function requestsIn(text: string): unknown[] {
  // Each line is measured again as it is parsed, but many lines can be too dense together.
  scanJson(text);
  // Python's protobuf library can keep the fields' own names. OTLP has no other keys: an attribute's is a value.
  if (/"resource_spans"\s*:/.test(text)) text = text.replace(/"[a-z_]{1,40}"(?=\s*:)/g, camelCase);

  const [, first] = /^([^\r\n]+)[\r\n]/.exec(text.trim()) ?? [];
  const requests: unknown[] = [];
  for (const document of first && isJson(first) ? lines(text) : [parseJson(text, () => 'The file')]) {
    for (const item of [document].flat().flatMap(itemsIn)) {
      if (requests.push(toRequest(item)) > limits.batchSpans)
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

/** Jaeger's download lists its traces under `data`, and a saved trace its spans under `spans`. */
function itemsIn(json: unknown): unknown[] {
  const fields = fieldsOf(json);
  const list = isJaegerTrace(fields) ? undefined : (fields.data ?? fields.spans);
  return Array.isArray(list) ? list : [json];
}

function toRequest(json: unknown): unknown {
  const fields = fieldsOf(json);
  if (isJaegerTrace(fields)) return fromJaeger(fields);
  if (isFlatSpan(fields)) return fromFlatSpan(fields);
  // The query APIs of Tempo and Jaeger put the request under `trace` and `result`.
  return fields.trace ?? fields.result ?? fields;
}

function fieldsOf(json: unknown): Record<string, unknown> {
  if (typeof json !== 'object' || json === null) throw unreadable('It holds something other than spans.');
  return json as Record<string, unknown>;
}
