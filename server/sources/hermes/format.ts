import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { plural } from '../../model/text';
import type { MirrorFormat } from '../format';
import type { SourceFile } from '../source-file';
import { toCards } from './cards';
import { fixes } from './fixes';
import { readBoard } from './read-board';
import { isSqlite, readHeader, withSqlite } from './sqlite';
import { type Place, translate } from './translate';

/** A board has no id of its own, but its oldest tasks stay with it. */
const markedTasks = 200;

const aloneWarning =
  'This board is in WAL mode, so the file alone may lack its newest rows. `signalbox import` reads them too.';

export const hermes: MirrorFormat = {
  kind: 'hermes',
  label: 'a Hermes board',
  recognises: isSqlite,
  fixes,
  async read(file) {
    const board = await withSqlite(file, readBoard);
    const { cards, warnings } = toCards(board);
    if (file.uploaded && (await readHeader(file)).wal) warnings.push(aloneWarning);
    const marks = cards.slice(0, markedTasks).map(({ id, row }) => `${id} ${row.created_at} ${row.title}`);
    return {
      marks: marks.length > 0 ? marks.map((mark) => mark.slice(0, 100)) : [file.name],
      summary: [
        plural(board.tasks.length, 'task'),
        plural(board.task_links.length, 'link'),
        plural(board.task_runs.length, 'run'),
        plural(board.task_events.length, 'event'),
        plural(board.task_comments.length, 'comment'),
      ].join(', '),
      toMirror: (ids) => ({ ...translate(cards, placeOf(file), ids), warnings }),
    };
  },
};

function placeOf({ name, path, uploaded }: SourceFile): Place {
  const slug = /(?:^|\/)boards\/([^/]+)\/kanban\.db$/.exec(name)?.[1];
  if (uploaded || !name.endsWith('kanban.db')) return { slug };
  const folder = join(resolve(path, slug ? '../../../..' : '..'), 'profiles');
  if (!existsSync(folder)) return { slug };
  const entries = readdirSync(folder, { withFileTypes: true });
  return { slug, profiles: entries.filter((entry) => !entry.isFile()).map((entry) => entry.name) };
}
