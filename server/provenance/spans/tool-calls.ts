import type { ToolCall } from '../../engine/transitions/tool-calls';
import { transcriptKeys, transcriptService } from '../../model/transcript';
import { passagesOf } from './passages';
import type { NewSpan } from './span-rows';

/** The calls that a span tells of: its own if it is a tool's and has ended, or those whose results a model was shown. */
export function toolCallsOf(span: NewSpan): ToolCall[] {
  if (span.shownCalls) return span.shownCalls;
  if (span.kind !== 'tool' || span.running) return [];
  const { attributes } = span.body;
  const passages = passagesOf(span.body);
  const [input, output] = [passages.input[0]?.text, passages.output.map(({ text }) => text).join('\n')];
  const id = attributes['gen_ai.tool.call.id'];
  const call = {
    seenBy: `spans of ${span.service}`,
    id: typeof id === 'string' ? id : undefined,
    name: span.tool ?? span.name,
    endedMs: Number(span.endNs / 1_000_000n),
  };
  if (span.service !== transcriptService)
    return [{ ...call, input, result: output || span.error || undefined }];

  // Some agents give no arguments, and then the title and the diff are what tells one call from another.
  const diffs = attributes[transcriptKeys.diffs];
  const title = span.name === span.tool ? undefined : span.name;
  return [{ ...call, input: input ?? (diffs ? { title, diffs } : title), result: output || undefined }];
}
