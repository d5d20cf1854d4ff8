import * as z from 'zod';
import { notFound } from '../../model/errors';
import { ById } from '../../model/fields';
import { type Passage, partsOfSpanId } from '../../model/span';
import { FileChange, transcriptKeys } from '../../model/transcript';
import { verb } from '../../platform/verb';
import type { SpanBody } from '../spans/incoming-span';
import { passagesOf } from '../spans/passages';
import { readDecisions, ShownDecision } from './decisions';

const textOf = (passages: Passage[]) => passages.map(({ text }) => text).join('\n');

export const getEntry = verb({
  summary: 'The whole contents of an entry of a transcript',
  allow: ['viewer'],
  input: ById,
  output: z
    .object({
      isMessage: z.boolean(),
      input: z.string(),
      output: z.string(),
      diffs: z.array(FileChange),
      decision: ShownDecision.nullable(),
    })
    .nullable()
    .describe('Null once retention has dropped them'),
  async run({ db }, { id }) {
    const span = await db.span.findUnique({
      where: { traceId_spanId: partsOfSpanId(id) },
      select: { taskId: true, tool: true, content: { select: { body: true } } },
    });
    if (!span) throw notFound('span', id);
    if (!span.content) return null;

    const body = span.content.body as SpanBody;
    const { input, output } = passagesOf(body);
    const [decision = null] = await readDecisions(db, span.taskId ?? '', [
      body.attributes[transcriptKeys.decision],
    ]);
    const diffs = z.array(FileChange).safeParse(body.attributes[transcriptKeys.diffs]).data ?? [];
    return { isMessage: span.tool === null, input: textOf(input), output: textOf(output), diffs, decision };
  },
});
