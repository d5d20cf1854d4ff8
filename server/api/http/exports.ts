import { Readable } from 'node:stream';
import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import { listExportedResults } from '../../admin/exports/list-exported-results';
import { writeHeader, writeRows } from '../../admin/exports/write-rows';
import type { AuditEntry } from '../../model/action';
import { parse, Problem } from '../../model/errors';
import {
  AuditExportQuery,
  ExportedEntry,
  ExportedResult,
  ExportOptions,
  exportTypes,
  ResultsQuery,
} from '../../model/export';
import type { Page } from '../../model/fields';
import { limits } from '../../model/limits';
import type { Context } from '../../platform/context';
import { listActions } from '../../triage/actions/list-actions';
import { listResults } from '../../triage/actions/list-results';
import { cutOnRevocation } from './guard';
import { apiPrefix } from './rest';

type Paging = { limit: number; cursor?: string };

async function* pagesOf<Item>(read: (paging: Paging) => Promise<Page<Item>>): AsyncGenerator<Item[], void> {
  let cursor: string | undefined;
  do {
    const { items, nextCursor } = await read({ limit: limits.pageItems, cursor });
    yield items;
    cursor = nextCursor ?? undefined;
  } while (cursor);
}

async function toExportedEntry(ctx: Context, entry: AuditEntry): Promise<ExportedEntry> {
  const { id, createdAt, actor, type, reason, summary, counts, undoesId, undoneById, request } = entry;
  const isWhole = entry.results.length === counts.applied + counts.skipped + counts.failed;
  const targetIds: string[] = [];
  for await (const results of isWhole
    ? [entry.results]
    : pagesOf((paging) => listResults(ctx, { id, ...paging })))
    targetIds.push(...results.flatMap(({ targetId, outcome }) => (outcome === 'applied' ? targetId : [])));
  return { id, createdAt, actor, type, reason, summary, ...counts, undoesId, undoneById, request, targetIds };
}

/** Each reads its pages through verbs, so an export shows its caller no more than the lists do. */
const exportsByName = {
  results: {
    operationId: 'exportResults',
    summary: 'Download results with their verdicts, agents and costs, oldest first',
    query: ResultsQuery,
    row: ExportedResult,
    pages: (ctx: Context, query: object) =>
      pagesOf<object>((paging) => listExportedResults(ctx, { ...query, ...paging })),
  },
  audit: {
    operationId: 'exportAudit',
    summary: 'Download the audit log, newest first',
    query: AuditExportQuery,
    row: ExportedEntry,
    async *pages(this: void, ctx: Context, query: object): AsyncGenerator<object[], void> {
      for await (const entries of pagesOf((paging) => listActions(ctx, { ...query, ...paging, all: true })))
        for (const entry of entries) yield [await toExportedEntry(ctx, entry)];
    },
  },
};

export function registerExports(scope: FastifyInstance): void {
  for (const [name, { operationId, summary, query, row, pages }] of Object.entries(exportsByName)) {
    const input = z.strictObject({ ...ExportOptions.shape, ...query.shape });
    const columns = Object.keys(row.shape);
    const content = { 'text/csv': { schema: z.string() }, 'application/x-ndjson': { schema: row } };
    const schema = {
      operationId,
      summary,
      description: 'Roles: viewer. Streamed, with no limit on its length.',
      tags: ['exports'],
      querystring: input,
      response: {
        200: { description: 'A row or a line for each', content },
        default: { description: 'A problem', content: { 'application/problem+json': { schema: Problem } } },
      },
    };

    scope.get(`${apiPrefix}/exports/${name}`, { schema, exposeHeadRoute: false }, async (request, reply) => {
      const { ctx } = request;
      const { format, ...filter } = parse(input, request.query);
      const rest = pages(ctx, filter);
      // The first page is read before the answer begins, so that a refusal is still sent as one.
      const { value: first = [] } = await rest.next();

      async function* text() {
        yield writeHeader(format, columns) + writeRows(format, columns, first);
        for await (const rows of rest) yield writeRows(format, columns, rows);
      }
      const stream = Readable.from(text(), { objectMode: false });
      stream.on('error', (err) => ctx.log.error({ err }, 'An export failed'));
      cutOnRevocation(ctx.signal, reply);
      const file = `signalbox-${name}-${ctx.clock.now().toISOString().slice(0, 10)}.${format}`;
      return reply
        .type(exportTypes[format])
        .headers({ 'cache-control': 'no-store', 'content-disposition': `attachment; filename="${file}"` })
        .send(stream);
    });
  }
}
