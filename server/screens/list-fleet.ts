import * as z from 'zod';
import { daemonFilter, inFleet } from '../engine/readers/daemon';
import { Daemon, DaemonFilter } from '../model/daemon';
import { NumberedPageRequest, page } from '../model/fields';
import { jsonBytes } from '../model/text';
import { allOf } from '../platform/database';
import { byId, idsOf } from '../platform/group';
import { fitting } from '../platform/paging';
import { verb } from '../platform/verb';
import { byUrgency, Generation, loadGenerations } from './generations';
import { TrackRecord, trackRecord } from './track-record';

const Load = z.object({
  nameHolding: z.int().describe('The open attempts of every generation of its name'),
  openSignals: z.int(),
  staleSignals: z.int(),
});

const Traits = z.object({ labels: Daemon.shape.labels, record: TrackRecord });

export const listFleet = verb({
  summary: 'List the newest generation of each name, the lost and draining first',
  allow: ['viewer'],
  input: NumberedPageRequest.extend(DaemonFilter.omit({ newest: true }).shape),
  output: page(Generation.extend(Load.shape).extend(Traits.shape)),
  async run({ db, clock }, { limit, cursor = 0, ...filter }) {
    const sought = filter.q || filter.state === 'lost';
    const matching = await db.$queryRaw<{ id: string }[]>`
      SELECT d.id FROM daemon d WHERE ${allOf(daemonFilter({ ...filter, newest: true }), !sought && inFleet(clock.now()))}
      ORDER BY ${byUrgency} LIMIT ${limit + 1} OFFSET ${cursor}`;
    const ids = idsOf(matching.slice(0, limit));
    const loads = byId(
      await db.$queryRaw<(z.infer<typeof Load> & { id: string })[]>`
        WITH held AS (
          SELECT holder.name, count(*)::int FROM attempt a JOIN daemon holder ON holder.id = a."daemonId"
          WHERE a.outcome IS NULL AND holder."sourceId" IS NULL GROUP BY 1)
        SELECT d.id, coalesce(held.count, 0) AS "nameHolding", inbox.*
        FROM daemon d LEFT JOIN held USING (name), LATERAL (
          SELECT count(*)::int AS "openSignals", count(*) FILTER (WHERE stale)::int AS "staleSignals" FROM signal
          WHERE "endedAt" IS NULL AND ("toDaemonName" = d.name OR "toDaemonId" = d.id OR "holderId" = d.id)
        ) inbox
        WHERE d.id = ANY(${ids}::text[]) AND d."sourceId" IS NULL`,
    );

    const traits = byId(
      await db.$queryRaw<(z.infer<typeof Traits> & { id: string })[]>`
        SELECT d.id, d.labels, to_json(record) AS record FROM daemon d, LATERAL (${trackRecord(clock.now())}) record
        WHERE d.id = ANY(${ids}::text[])`,
    );

    const items = (await loadGenerations(db, ids)).map((daemon) => ({
      ...daemon,
      ...(traits.get(daemon.id) ?? { labels: {}, record: { attempts: 0, failed: 0, rejected: 0 } }),
      ...(loads.get(daemon.id) ?? { nameHolding: daemon.holding, openSignals: 0, staleSignals: 0 }),
    }));
    const shown = fitting(items, jsonBytes);
    return {
      items: shown,
      nextCursor: matching.length > shown.length ? String(cursor + shown.length) : null,
    };
  },
});
