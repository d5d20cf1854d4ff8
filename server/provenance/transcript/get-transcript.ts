import * as z from 'zod';
import { notFound } from '../../model/errors';
import { ById } from '../../model/fields';
import { limits } from '../../model/limits';
import { SignalState } from '../../model/signal';
import { idOfSpan, SpanStatus } from '../../model/span';
import { traceIdOf } from '../../model/traceparent';
import { MessageRole, transcriptKeys, transcriptService } from '../../model/transcript';
import { snapshot } from '../../platform/transaction';
import { verb } from '../../platform/verb';
import { readDecisions, ShownDecision } from './decisions';

const Row = z.object({
  id: z.string().describe('Of its span'),
  revision: z.int(),
  startMs: z.number(),
  durationMs: z.number(),
  running: z.boolean(),
  status: SpanStatus,
  role: MessageRole.nullable().describe('Null for a tool call'),
  text: z.string().describe("A call's title, or the beginning of a message"),
  isCut: z.boolean(),
  tool: z.string().nullable(),
  kind: z.string().nullable(),
  decision: ShownDecision.nullable(),
});
type Row = z.infer<typeof Row>;

/** A page ends with the last row of a revision, so it may hold one request's entries more. */
const pageRows = 2000;
const shownComments = 3;

export const getTranscript = verb({
  summary: "The entries of an attempt's transcript that are new or have changed since a revision",
  allow: ['viewer'],
  input: ById.extend({ after: z.coerce.number<number | string>().pipe(z.int32().min(0)).default(0) }),
  output: z.object({
    rows: z.array(Row),
    revision: z.int().describe('Pass it as `after` to read on'),
    more: z.boolean(),
    comments: z.array(z.object({ id: z.string(), from: z.string(), text: z.string(), state: SignalState })),
  }),
  run: (ctx, { id, after }) =>
    snapshot(ctx, async (db) => {
      const select = { taskId: true, spanRevision: true };
      const attempt = await db.attempt.findUnique({ where: { id }, select });
      if (!attempt) throw notFound('attempt', id);

      const where = { attemptId: id, service: transcriptService, revision: { gt: after } };
      const last = await db.span.findFirst({
        where,
        orderBy: { revision: 'asc' },
        skip: pageRows,
        select: { revision: true },
      });
      const revision = last?.revision ?? attempt.spanRevision;
      // `OFFSET 0` has each body unpacked once, however many of its attributes are read.
      const found = await db.$queryRaw<(Omit<Row, 'decision'> & { decision: unknown })[]>`
        SELECT s."spanId" AS id, s.revision, s."startNs" / 1e6::float8 AS "startMs",
          (s."endNs" - s."startNs") / 1e6::float8 AS "durationMs", s.running, s.status::text, s.tool,
          c.attributes ->> ${transcriptKeys.role}::text AS role, c.attributes ->> ${transcriptKeys.kind}::text AS kind,
          c.attributes -> ${transcriptKeys.decision}::text AS decision,
          coalesce(left(said.text, ${limits.spanTextLength}::int), s.name) AS text,
          (length(said.text) > ${limits.spanTextLength}::int) IS TRUE AS "isCut"
        FROM span s
        LEFT JOIN LATERAL (
          SELECT body -> 'attributes' AS attributes FROM span_content
          WHERE "traceId" = s."traceId" AND "spanId" = s."spanId" OFFSET 0) c ON true,
        LATERAL (
          SELECT coalesce(c.attributes -> 'gen_ai.output.messages', c.attributes -> 'gen_ai.input.messages')
            #>> '{0,parts,0,content}' AS text) said
        WHERE s."attemptId" = ${id} AND s."traceId" = ${traceIdOf(id)} AND s.service = ${transcriptService}
          AND s.revision > ${after} AND s.revision <= ${revision}
        ORDER BY s."startNs", s.revision, c.attributes -> ${transcriptKeys.place}::text NULLS FIRST, s."spanId"`;
      const decisions = await readDecisions(
        db,
        attempt.taskId,
        found.map(({ decision }) => decision),
      );

      const comments = await db.signal.findMany({
        where: { attemptId: id, toPeople: false },
        orderBy: { id: 'desc' },
        take: shownComments,
      });
      return {
        rows: found.map((row, index) => ({
          ...row,
          id: idOfSpan(traceIdOf(id), row.id),
          // Once retention has dropped its contents, a message is known only by its name.
          role: row.tool === null ? (MessageRole.safeParse(row.role).data ?? 'note') : null,
          decision: decisions[index] ?? null,
        })),
        revision,
        more: revision < attempt.spanRevision,
        comments: comments.reverse().map(({ id, from, payload, state }) => ({
          id,
          from,
          text: (payload as { text: string }).text,
          state,
        })),
      };
    }),
});
