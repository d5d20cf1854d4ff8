import type { Imported } from '../model/source';
import { subjects } from '../model/subjects';
import type { Context } from '../platform/context';
import type { Db } from '../platform/database';
import { storable } from '../platform/storable';
import { transact, type Tx } from '../platform/transaction';
import { storeSpans } from '../provenance/spans/store-spans';
import type { MirrorFormat } from './format';
import { countsOf, suspectTaskIds } from './mirror';
import { mirrorIds } from './mirror-ids';
import type { SourceFile } from './source-file';
import { toSources } from './to-sources';
import { pruneRows, writeRows } from './write-mirror';

/** Makes a file's contents the whole of a source, new or imported before, in one transaction. */
export async function storeSnapshot(
  ctx: Context,
  { kind, read }: MirrorFormat & { kind: string },
  file: SourceFile,
): Promise<Omit<Imported, 'format'>> {
  const { name } = file;
  const parsed = await read(file, ctx.masker.mask);
  const marks = storable(parsed.marks, ctx.masker.mask);

  return transact(ctx, ctx.principal.actor, async (tx) => {
    await lockSources(tx);
    const earlier = await earlierImport(tx.db, kind, name, marks);
    const id = earlier ?? tx.newId('source');
    const mirror = storable(parsed.toMirror(mirrorIds(id)), ctx.masker.mask);
    const data = {
      name,
      marks,
      asOf: mirror.asOf,
      importedAt: tx.now,
      facts: { ...mirror.facts },
      counts: countsOf(mirror),
      warnings: mirror.warnings,
      suspectTaskIds: suspectTaskIds(mirror),
    };
    const row = await tx.db.source.upsert({ where: { id }, create: { id, kind, ...data }, update: data });
    if (earlier) await pruneRows(tx.db, id, mirror);
    await writeRows(tx.db, id, mirror);
    if (mirror.spans) await storeSpans(tx, ctx, mirror.spans);

    const [source = null] = await toSources(tx.db, tx.settings, [row]);
    return { summary: parsed.summary, updated: earlier !== undefined, source };
  });
}

/** Lets one change of sources run at a time, so that a file sent twice at once becomes one source. */
export async function lockSources(tx: Tx): Promise<void> {
  await tx.db.$executeRaw`SELECT pg_advisory_xact_lock(hashtextextended('sources', 0))`;
  for (const subject of subjects) tx.hint(`changed:${subject}`);
}

/**
 * The source that this file was imported as before. A name alone proves nothing, since many files share one.
 */
async function earlierImport(db: Db, kind: string, name: string, marks: string[]) {
  const given = new Set(marks);
  const candidates = await db.source.findMany({
    where: { kind, marks: { hasSome: marks } },
    select: { id: true, name: true, marks: true },
  });
  return candidates
    .map((source) => ({ ...source, shared: source.marks.filter((mark) => given.has(mark)).length }))
    .sort((a, b) => b.shared - a.shared)
    .find((source) => source.name === name || 2 * source.shared > source.marks.length)?.id;
}
