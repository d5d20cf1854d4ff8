import { notFound } from '../../model/errors';
import { ById } from '../../model/fields';
import { limits } from '../../model/limits';
import {
  type Attributes,
  partsOfSpanId,
  type Span,
  type SpanContents,
  SpanPart,
  SpanWithContents,
} from '../../model/span';
import { clip } from '../../model/text';
import type { Db } from '../../platform/database';
import { verb } from '../../platform/verb';
import { cachedTokensOf } from './classify';
import { inCommonNames } from './claude-code';
import type { SpanBody } from './incoming-span';
import { passagesOf } from './passages';
import { readSharedText } from './shared-texts';
import { toSpans } from './to-span';

export const getSpan = verb({
  summary: 'Get a span with its input, output, attributes and events',
  allow: ['viewer'],
  input: ById.extend({ whole: SpanPart.optional().describe('The part whose long texts are not clipped') }),
  output: SpanWithContents,
  async run({ db }, { id, whole }) {
    const row = await db.span.findUnique({
      where: { traceId_spanId: partsOfSpanId(id) },
      include: { content: { include: { resource: true } } },
    });
    if (!row) throw notFound('span', id);

    const { content, ...span } = row;
    const body = content && (await withSharedTexts(db, span.taskId ?? '', content.body as SpanBody));
    return {
      ...((await toSpans(db, [span]))[0] as Span),
      startTimeUnixNano: String(span.startNs),
      endTimeUnixNano: String(span.endNs),
      cachedInputTokens: body && cachedTokensOf(span.name, body.attributes),
      contents: body && toContents(span.name, body, content.resource.attributes as Attributes, whole),
    };
  },
});

async function withSharedTexts(
  db: Db,
  taskId: string,
  { shared = {}, ...body }: SpanBody,
): Promise<SpanBody | null> {
  for (const [name, stored] of Object.entries(shared)) {
    const text = await readSharedText(db, taskId, stored);
    if (text === null) return null;
    body.attributes[name] = text;
  }
  return body;
}

function toContents(name: string, body: SpanBody, resource: Attributes, whole?: SpanPart): SpanContents {
  const clipped = new Set<SpanPart>();
  const shorten = (part: SpanPart, value: unknown): unknown =>
    JSON.parse(JSON.stringify(value), (_key, item: unknown) => {
      if (typeof item !== 'string' || item.length <= limits.spanTextLength) return item;
      clipped.add(part);
      return clip(item, limits.spanTextLength);
    });

  const passages = passagesOf({ ...body, attributes: inCommonNames(name, body.attributes, body.events) });
  const contents = { ...body, ...passages, resource };
  const parts = SpanPart.options.filter((part) => part !== whole);
  Object.assign(contents, Object.fromEntries(parts.map((part) => [part, shorten(part, contents[part])])));
  return { ...contents, clipped: [...clipped] };
}
