import * as z from 'zod';
import { daemonFilter, familyOf, inFleet } from '../engine/readers/daemon';
import { DaemonFilter } from '../model/daemon';
import { notFound } from '../model/errors';
import { Id } from '../model/fields';
import { Prisma } from '../platform/generated/client';
import { byId } from '../platform/group';
import { verb } from '../platform/verb';
import { foldSubAgents, type Member } from './fold-sub-agents';
import { byUrgency, Generation, loadGenerations } from './generations';

const { sql } = Prisma;

/** How many names are read, and how many are drawn once finished sub-agents are folded. */
const [maxReadNames, maxNames] = [10_000, 500];
const maxListedInFold = 200;
/** A name with more generations shows its first, its last two, and the one asked about. */
const unfolded = 4;
/** How many running generations of a name are also shown, since a source's workers of one name run at the same time. */
const maxConcurrent = 6;

/** Identifies a name together with its source, since two sources can use the same name. */
const lineOf = (table: string) => Prisma.raw(`concat(${table}."sourceId", '/', ${table}.name)`);

const Line = z.object({
  id: z.string(),
  total: z.int(),
  crashed: z.int().describe('Those that were lost, or in a source whose one attempt failed'),
  generations: z.array(Generation).describe('Oldest first. A gap in their numbers is a folded run'),
});

const SpawnedBy = z.object({
  from: z.string(),
  generations: z.array(z.int()).describe('Those of the line `from` that did the spawning'),
});

const Fold = SpawnedBy.extend({
  total: z.int(),
  daemons: z.array(Generation.pick({ id: true, name: true })).describe('The 200 that stopped last'),
});

type Row = Member & { id: string; name: string; parentGeneration: number };

const toFold = ([from, members]: [string, Row[]]): z.infer<typeof Fold> => ({
  from,
  generations: [...new Set(members.flatMap((row) => (row.parentLine === from ? row.parentGeneration : [])))],
  total: members.length,
  daemons: members.slice(0, maxListedInFold).map(({ id, name }) => ({ id, name })),
});

export const getLineageGraph = verb({
  summary:
    'The lineage of the fleet or of one daemon: a line of generations for each name, and who spawned whom',
  allow: ['viewer'],
  input: DaemonFilter.omit({ newest: true }).extend({ id: Id.optional() }),
  output: z.object({
    lines: z.array(Line),
    spawns: z.array(SpawnedBy.extend({ to: z.string() })),
    folds: z.array(Fold).describe('The finished sub-agents of each parent that has many'),
    complete: z.boolean(),
  }),
  async run({ db, clock }, { id = '', ...filter }) {
    const focus = await db.daemon.findUnique({ where: { id } });
    if (id && !focus) throw notFound('daemon', id);
    // A source's worker with a queue is no sub-agent: its name comes back with the next task.
    const matching = await db.$queryRaw<Row[]>`
      SELECT ${lineOf('d')} AS line, d.id, d.name, CASE WHEN p.id IS NOT NULL THEN ${lineOf('p')} END AS "parentLine",
        p.generation AS "parentGeneration",
        p.id IS NOT NULL AND d."stoppedAt" IS NOT NULL AND d.name <> ${focus?.name ?? ''}
          AND (d."sourceId" IS NULL OR d.queues = '{}') AS finished
      FROM daemon d LEFT JOIN daemon p ON p.id = d."parentId" AND p.name <> d.name
      WHERE ${daemonFilter({ ...filter, newest: true })} AND ${focus ? familyOf(focus) : inFleet(clock.now())}
      ORDER BY d.name <> ${focus?.name ?? ''}, ${byUrgency} LIMIT ${maxReadNames}`;
    const { drawn, folds } = foldSubAgents(matching);
    const among = (lines: string[]) => sql`${lineOf('d')} = ANY(${lines}::text[])`;
    const chosen = drawn.slice(0, maxNames).map(({ line }) => line);

    const spawns = await db.$queryRaw<{ from: string; to: string; generations: number[] }[]>`
      SELECT ${lineOf('p')} AS "from", ${lineOf('d')} AS "to", array_agg(DISTINCT p.generation) AS generations
      FROM daemon d JOIN daemon p ON p.id = d."parentId"
      WHERE ${among(chosen)} AND p.name <> d.name GROUP BY 1, 2 ORDER BY 2, 1 LIMIT ${2 * maxNames}`;
    const order = [...new Set([...chosen, ...spawns.map(({ from }) => from), ...folds.keys()])];

    const rows = byId(
      await db.$queryRaw<{ id: string; total: number; crashed: number; shown: string[] }[]>`
        SELECT line AS id, count(*)::int AS total, count(*) FILTER (WHERE crashed)::int AS crashed,
          array_agg(id ORDER BY generation) FILTER (
            WHERE generation = 1 OR generation >= last - 1 OR last <= ${unfolded} OR id = ${id}
              OR (abreast AND generation > last - ${maxConcurrent})) AS shown
        FROM (
          SELECT ${lineOf('d')} AS line, d.id, d.generation, d."supersededAt" IS NULL AS abreast,
            max(d.generation) OVER (PARTITION BY d."sourceId", d.name) AS last,
            CASE WHEN d."sourceId" IS NULL THEN d."lostAt" IS NOT NULL AND d."stoppedAt" IS NULL ELSE EXISTS (
              SELECT FROM attempt WHERE "daemonId" = d.id AND outcome IN ('failed', 'timed_out', 'lease_expired')
            ) END AS crashed
          FROM daemon d WHERE ${among(order)}
        ) life GROUP BY line`,
    );
    const lines = order.flatMap((line) => rows.get(line) ?? []);
    const generations = byId(
      await loadGenerations(
        db,
        lines.flatMap(({ shown }) => shown),
      ),
    );
    return {
      lines: lines.map(({ shown, ...line }) => ({
        ...line,
        generations: shown.flatMap((id) => generations.get(id) ?? []),
      })),
      spawns,
      folds: [...folds].map(toFold),
      complete: drawn.length <= maxNames && matching.length < maxReadNames,
    };
  },
});
