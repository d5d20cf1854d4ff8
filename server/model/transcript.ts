import * as z from 'zod';
import { Id, Name, TimeWithOffset } from './fields';
import { limits } from './limits';

const Text = z.string().max(limits.entryTextLength);
const EntryId = z.string().min(1).max(limits.titleLength).describe('Unique within the attempt');

export const MessageRole = z.enum(['user', 'assistant', 'thought', 'note']);
export type MessageRole = z.infer<typeof MessageRole>;

const Message = z.strictObject({
  id: EntryId,
  type: z.literal('message'),
  role: MessageRole.describe('`note` is what the daemon itself has to say'),
  text: Text,
  running: z.boolean().optional().describe('More of its text is to come'),
});

export const FileChange = z.strictObject({
  path: z.string(),
  oldText: Text.nullish().describe('None for a new file'),
  newText: Text,
  omitted: z.boolean().optional().describe('The file was too large, so both texts are left empty'),
});
export type FileChange = z.infer<typeof FileChange>;

export const Decision = z.strictObject({
  allowed: z.boolean(),
  questionId: Id.optional().describe('The question whose answer decided it'),
  rule: z.string().max(limits.titleLength).optional().describe('What decided it without a person'),
});
export type Decision = z.infer<typeof Decision>;

const ToolCall = z.strictObject({
  id: EntryId,
  type: z.literal('tool'),
  name: z.string().min(1),
  title: Text.optional().describe('The call in one line'),
  kind: Name.optional().describe('As in the Agent Client Protocol: `read`, `edit`, `execute`, …'),
  input: z.unknown().optional(),
  output: z.unknown().optional(),
  status: z.enum(['running', 'ok', 'error']),
  diffs: z.array(FileChange).max(limits.batchItems).optional(),
  decision: Decision.optional(),
});

export type TranscriptEntry = z.infer<typeof Message> | z.infer<typeof ToolCall>;

const times = {
  startedAt: TimeWithOffset.optional().describe('By default `at`'),
  at: TimeWithOffset.optional().describe('When it was as this copy says. By default now'),
};
export const TimedEntry = z.discriminatedUnion('type', [Message.extend(times), ToolCall.extend(times)]);
export type TimedEntry = z.infer<typeof TimedEntry>;

/** The `service.name` of the spans that entries become. */
export const transcriptService = 'transcript';

/** The attributes of a span that the GenAI conventions have no name for. */
export const transcriptKeys = {
  role: 'signalbox.message.role',
  /** Where it stood in its request, which orders entries that began in the same millisecond. */
  place: 'signalbox.message.place',
  kind: 'signalbox.tool.kind',
  diffs: 'signalbox.tool.diffs',
  decision: 'signalbox.tool.decision',
} as const;
