import { plural } from '../../model/text';
import type { MirrorFormat } from '../format';
import { toCards } from './cards';
import { boardsOfRoot, layoutOf, nameOf, slugOf } from './layout';
import { readBoard } from './read-board';
import { copySqlite, isSqlite, withSqlite } from './sqlite';
import { inspectSqlite } from './sqlite-files';
import { toRows, translate } from './translate';

/** A board has no id, so it is recognised at a later import by this many of its oldest tasks. */
const markedTasks = 200;

const missingWalWarning =
  'This board is in WAL mode, so the file alone may lack its newest rows. `signalbox import` reads them too.';

export const boardFormat: MirrorFormat = {
  label: 'a Hermes board',
  recognises: isSqlite,
  filesIn: boardsOfRoot,
  nameOf,
  // A board's newest rows may be in its WAL, and its file may be in the middle of a write.
  copy: copySqlite,
  async read(file) {
    const board = await withSqlite(file.path, readBoard);
    const { cards, warnings } = toCards(board);
    if (file.uploaded && inspectSqlite(file.path).walMode) warnings.push(missingWalWarning);
    const layout = file.uploaded ? { slug: slugOf(file.name) } : layoutOf(file.path);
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
      toMirror: (ids) => ({ ...toRows(translate(cards, layout, ids)), warnings }),
    };
  },
};
