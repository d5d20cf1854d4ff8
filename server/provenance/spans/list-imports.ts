import { z } from 'zod';
import { items, Nothing, Time } from '../../model/fields';
import { limits } from '../../model/limits';
import { verb } from '../../platform/verb';

const Import = z.object({ fileName: z.string(), importedAt: Time, traces: z.int(), spans: z.int() });

export const listImports = verb({
  summary: 'List the latest files of spans that were imported',
  allow: ['viewer'],
  input: Nothing,
  output: items(Import),
  async run({ db }) {
    const rows = await db.$queryRaw<(Omit<z.infer<typeof Import>, 'importedAt'> & { importedAt: Date })[]>`
      SELECT "fileName", "receivedAt" AS "importedAt", count(*)::int AS traces, sum("spanCount")::int AS spans
      FROM span_trace WHERE "fileName" IS NOT NULL
      GROUP BY "receivedAt", "fileName" ORDER BY "receivedAt" DESC, "fileName" DESC LIMIT ${limits.pageItems}`;
    return { items: rows.map((row) => ({ ...row, importedAt: row.importedAt.toISOString() })) };
  },
});
