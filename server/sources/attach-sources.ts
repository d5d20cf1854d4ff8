import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { invalid, Refusal } from '../model/errors';
import { Attached, Attachment } from '../model/source';
import { transact } from '../platform/transaction';
import { verb } from '../platform/verb';
import { boardsIn, isFolder, nameOf } from './hermes/place';
import { openBoard } from './hermes/read-board';
import { withSqlite } from './hermes/sqlite';
import { followBoards } from './live/follow';
import { noCounts } from './mirror';
import { lockSources } from './store-snapshot';
import { toSources } from './to-sources';

export const attachSources = verb({
  summary: "Follow the boards of a Hermes root, or one board's file. Attaching a board again changes nothing",
  allow: ['admin'],
  input: Attachment,
  output: Attached,
  async run(ctx, { kind, path: given }) {
    const { paths, skipped } = await readable(boardsAt(given, ctx.settings.hermes.home));
    if (paths.length === 0)
      throw invalid('path', skipped.map(({ path, reason }) => `${path}: ${reason}`).join(' '));

    await transact(ctx, ctx.principal.actor, async (tx) => {
      await lockSources(tx);
      const row = { kind, asOf: tx.now, importedAt: tx.now, counts: noCounts };
      await tx.db.source.createMany({
        data: paths.map((path) => ({ ...row, id: tx.newId('source'), name: nameOf(path), path })),
        skipDuplicates: true,
      });
    });
    await followBoards(ctx);
    const rows = await ctx.db.source.findMany({ where: { path: { in: paths } }, orderBy: { id: 'asc' } });
    return { items: await toSources(ctx.db, ctx.settings, rows), skipped };
  },
});

function boardsAt(given: string | undefined, home: string): string[] {
  const path = (given ?? resolve(home)).replace(/^~(?=\/|$)/, homedir());
  if (!isAbsolute(path)) throw invalid('path', "Give the whole path, as it is on the server's machine.");
  if (given && !isFolder(path)) return [path];
  const boards = boardsIn(resolve(path));
  if (boards.length > 0) return boards;
  throw invalid('path', `There is no Hermes board in ${path}. Name a Hermes root, or a board's file.`);
}

async function readable(boards: string[]) {
  const paths: string[] = [];
  const skipped: Attached['skipped'] = [];
  for (const path of boards) {
    try {
      await withSqlite(path, openBoard);
      // However its folder is spelt, one board is one source.
      paths.push(join(realpathSync(dirname(path)), basename(path)));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      skipped.push({ path, reason: error.message });
    }
  }
  return { paths, skipped };
}
