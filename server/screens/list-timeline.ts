import * as z from 'zod';
import { loadAttempts } from '../engine/readers/attempt';
import { AttemptSummary, type Outcome } from '../model/attempt';
import { errorSignature } from '../model/error-signature';
import { Id, page, PageRequest, Time } from '../model/fields';
import { verb } from '../platform/verb';

const scannedAttempts = 2000;
/** A shorter run of equal attempts is as quick to read whole. */
const shortestFold = 4;

interface AttemptRow {
  number: number;
  outcome: Outcome | null;
  error: string | null;
  briefRevision: number | null;
  startedAt: Date;
}

/** An attempt, with the earlier ones that only repeat it. */
interface Run {
  head: AttemptRow;
  repeats: AttemptRow[];
}

const alone = (head: AttemptRow): Run => ({ head, repeats: [] });

function fold(rows: AttemptRow[]): Run[] {
  const runs: (Run & { signature: string })[] = [];
  for (const row of rows) {
    const signature = `${row.briefRevision} ${row.outcome} ${errorSignature(row.error ?? '')}`;
    const run = runs.at(-1);
    if (run?.signature === signature) run.repeats.push(row);
    else runs.push({ signature, head: row, repeats: [] });
  }
  return runs.flatMap((run) =>
    run.repeats.length + 1 < shortestFold ? [run.head, ...run.repeats].map(alone) : run,
  );
}

export const listTimeline = verb({
  summary: "A task's attempts, newest first, with runs that ended alike folded into their newest",
  allow: ['viewer'],
  input: PageRequest.extend({
    id: Id,
    cursor: z
      .string()
      .regex(/^\d{1,9}$/)
      .optional(),
    within: z
      .strictObject({ first: z.int32(), last: z.int32() })
      .optional()
      .describe('Unfolds these numbers'),
  }),
  output: page(
    AttemptSummary.extend({
      briefRevision: z.int().nullable(),
      repeats: z.object({ first: z.int(), last: z.int(), since: Time }).nullable(),
    }),
  ),
  async run({ db }, { id, within, limit, cursor }) {
    const rows = await db.$queryRaw<AttemptRow[]>`
      SELECT number, outcome, left(error, 500) AS error, "startedAt", (given ->> 'briefRevision')::int AS "briefRevision"
      FROM attempt
      WHERE "taskId" = ${id} AND number >= ${within?.first ?? 0} AND number <= ${within?.last ?? 2 ** 31 - 1}
        AND number < ${Number(cursor ?? 2 ** 31 - 1)}
      ORDER BY number DESC LIMIT ${within ? limit + 1 : scannedAttempts + 1}`;
    const scanned = rows.slice(0, scannedAttempts);
    const runs = (within ? scanned.map(alone) : fold(scanned)).slice(0, limit);
    const runOf = new Map(runs.map((run) => [run.head.number, run]));
    const attempts = await loadAttempts(db, { taskId: id, number: { in: [...runOf.keys()] } }, limit);

    const covered = runs.flatMap(({ head, repeats }) => [head, ...repeats]);
    return {
      items: attempts.map((attempt) => {
        const run = runOf.get(attempt.number);
        const oldest = run?.repeats.at(-1);
        const repeats = oldest && {
          first: oldest.number,
          last: attempt.number - 1,
          since: oldest.startedAt.toISOString(),
        };
        return { ...attempt, briefRevision: run?.head.briefRevision ?? null, repeats: repeats ?? null };
      }),
      nextCursor: covered.length < rows.length ? String(covered.at(-1)?.number) : null,
    };
  },
});
