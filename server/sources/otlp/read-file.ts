import { unreadable } from '../source-file';
import { parseJson, syntaxErrorOf } from './json';

/** The requests in an exported file: one, an array of them, or one to a line as a collector writes. */
export function requestsIn(text: string): unknown[] {
  // Python's protobuf library can keep the fields' own names. OTLP has no other keys: an attribute's is a value.
  if (/"resource_spans"\s*:/.test(text)) text = text.replace(/"[a-z_]{1,40}"(?=\s*:)/g, camelCase);

  const [, first] = /^([^\r\n]+)[\r\n]/.exec(text.trim()) ?? [];
  const documents =
    first && syntaxErrorOf(first) === null
      ? text
          .split(/\r\n?|\n/)
          .flatMap((line, index) => (line.trim() ? [parseJson(line, `Line ${index + 1}`)] : []))
      : [parseJson(text, 'The file')];
  return documents.flat().map(unwrap);
}

const camelCase = (key: string) => key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());

/** The query APIs of Tempo and Jaeger put the request under `trace` and `result`. */
function unwrap(document: unknown): unknown {
  if (typeof document !== 'object' || document === null)
    throw unreadable('It holds something other than OTLP requests.');
  const { trace, result } = document as Record<string, unknown>;
  return trace ?? result ?? document;
}
