import * as z from 'zod';
import { NumberedPageRequest, page, Time } from '../../model/fields';
import { toNumberedPage } from '../../platform/paging';
import { verb } from '../../platform/verb';

const Import = z.object({ fileName: z.string(), importedAt: Time, traces: z.int(), spans: z.int() });

export const listImports = verb({
  summary: 'List the files of spans that were imported, newest first',
  allow: ['viewer'],
  input: NumberedPageRequest,
  output: page(Import),
  async run({ db }, { limit, cursor = 0 }) {
    const rows = await db.$queryRaw<(Omit<z.infer<typeof Import>, 'importedAt'> & { importedAt: Date })[]>`
      SELECT "fileName", "receivedAt" AS "importedAt", count(*)::int AS traces, sum("spanCount")::int AS spans
      FROM span_trace WHERE "fileName" IS NOT NULL
      GROUP BY "receivedAt", "fileName" ORDER BY "receivedAt" DESC, "fileName" DESC LIMIT ${limit + 1} OFFSET ${cursor}`;
    const imports = rows.map((row) => ({ ...row, importedAt: row.importedAt.toISOString() }));
    return toNumberedPage(imports, { limit, cursor });
  },
});
