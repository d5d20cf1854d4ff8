import type { Artifact } from '../../model/artifact';
import { limits } from '../../model/limits';
import { allOf, type Db, type Direct } from '../../platform/database';
import { type Artifact as Row, Prisma } from '../../platform/generated/client';
import { collectAfter } from '../../platform/young-garbage';

const { sql } = Prisma;

export const toArtifact = (row: Row & { sha256: string }, taskId: string): Artifact => ({
  id: row.id,
  taskId,
  attemptId: row.attemptId,
  name: row.name,
  bytes: row.bytes,
  sha256: row.sha256,
  mediaType: row.mediaType,
  isText: row.isText,
  createdAt: row.createdAt.toISOString(),
  removedAt: row.removedAt?.toISOString() ?? null,
});

interface Wanted {
  name?: string | undefined;
  /** Only the names that sort after this one. */
  after?: string | undefined;
  limit?: number;
}

/** The newest of each name among the artifacts of those attempts `a` that meet a condition. */
async function newest(
  db: Db,
  where: Prisma.Sql,
  { name, after, limit = limits.artifacts }: Wanted,
): Promise<Artifact[]> {
  const rows = await db.$queryRaw<(Row & { sha256: string; taskId: string })[]>`
    SELECT DISTINCT ON (f.name COLLATE "C") f.*, a."taskId" FROM attempt a JOIN artifact f ON f."attemptId" = a.id
    WHERE f.sha256 IS NOT NULL AND ${allOf(where, name && sql`f.name = ${name}`, after && sql`f.name COLLATE "C" > ${after}`)}
    ORDER BY f.name COLLATE "C", a.number DESC LIMIT ${limit}`;
  return rows.map((row) => toArtifact(row, row.taskId));
}

export const artifactsOfAttempt = (db: Db, id: string, name?: string) =>
  newest(db, sql`a.id = ${id}`, { name });

/**
 * What goes with a result: the files of its attempt, and of the attempts that led up to that by stopping for a signal or
 * a person. Those of a failure, of an earlier result, and from before a start over are left out. A task with no result
 * has the newest of all. `resultAttemptId` names a result other than its present one.
 */
export async function artifactsOfTask(
  db: Db,
  id: string,
  { resultAttemptId, ...wanted }: Wanted & { resultAttemptId?: string } = {},
): Promise<Artifact[]> {
  const [result] = await db.$queryRaw<{ number: number; previous: number; startedOverAt: Date | null }[]>`
    SELECT a.number,
      (SELECT coalesce(max(number), 0) FROM attempt
        WHERE "taskId" = t.id AND outcome = 'completed' AND number < a.number) AS previous,
      (SELECT max(at) FROM rollback
        WHERE "taskId" = t.id AND kind = 'start_over' AND at <= a."startedAt") AS "startedOverAt"
    FROM task t JOIN attempt a ON a.id = coalesce(
      ${resultAttemptId ?? null}::text, CASE WHEN t.state = 'done' THEN t."resultAttemptId" END)
    WHERE t.id = ${id}`;
  if (!result) return newest(db, sql`a."taskId" = ${id}`, wanted);

  const { number, previous, startedOverAt } = result;
  const ledUp = allOf(
    sql`a.number > ${previous}::int AND a.number < ${number}::int AND a.outcome IN ('waiting', 'blocked')`,
    startedOverAt && sql`a."startedAt" >= ${startedOverAt}::timestamptz`,
  );
  return newest(db, sql`a."taskId" = ${id} AND (a.number = ${number}::int OR (${ledUp}))`, wanted);
}

/** One statement for each chunk, so that a slow reader holds no connection and little memory. */
export async function* bytesOf(
  direct: Direct,
  { id, bytes }: Pick<Artifact, 'id' | 'bytes'>,
): AsyncGenerator<Buffer> {
  for (let startByte = 0; startByte < bytes;) {
    const data = await chunkAt(direct, id, startByte);
    if (!data) throw new Error(`Artifact ${id} was replaced or removed while it was being read.`);
    startByte += data.length;
    yield data;
    collectAfter(data.length);
  }
}

/** It reads past a team's views, so the caller must have found the artifact through them. */
export async function chunkAt(
  direct: Direct,
  artifactId: string,
  startByte: number,
): Promise<Buffer | undefined> {
  // Read as base64, which is a third smaller than the hex in which a bytea is sent as text.
  const { rows } = await direct(
    `SELECT encode(data, 'base64') AS base64 FROM artifact_chunk WHERE "artifactId" = $1 AND "startByte" = $2::int`,
    [artifactId, startByte],
  );
  // Popped, so that the query's result does not keep this large string alive.
  const chunk = rows.pop() as { base64: string } | undefined;
  return chunk && Buffer.from(chunk.base64, 'base64');
}
