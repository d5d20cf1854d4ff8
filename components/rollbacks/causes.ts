import type { RollbackCause } from '@/server/model/turn';

export const causeLabels: Record<string, string> = {
  tool_error: 'Tool error',
  unknown_tool: 'Unknown tool',
  empty_result: 'Empty result',
  duplicate: 'Duplicate',
  format: 'Bad format',
  refusal: 'Refusal',
  other: 'Other error',
  abandoned: 'Abandoned',
} satisfies Record<RollbackCause | 'abandoned', string>;

export const causeLabel = ({ cause, falseDuplicate }: { cause: string; falseDuplicate?: boolean }) =>
  falseDuplicate ? 'False duplicate' : (causeLabels[cause] ?? cause);

export const spiralExplained =
  'A call was refused as a duplicate, but it had run only in turns that were discarded. The agent counts a key before its turn commits, so every retry is refused in turn.';
