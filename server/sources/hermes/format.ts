import { plural } from '../../model/text';
import type { MirrorFormat } from '../format';
import { toCards } from './cards';
import { fixes } from './fixes';
import { placeOf, slugOf } from './place';
import { readBoard } from './read-board';
import { isSqlite, withSqlite } from './sqlite';
import { inspectSqlite } from './sqlite-files';
import { toRows, translate } from './translate';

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
    const board = await withSqlite(file.path, readBoard);
    const { cards, warnings } = toCards(board);
    if (file.uploaded && inspectSqlite(file.path).walMode) warnings.push(aloneWarning);
    const place = file.uploaded ? { slug: slugOf(file.name) } : placeOf(file.path);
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
      toMirror: (ids) => ({ ...toRows(translate(cards, place, ids)), warnings }),
    };
  },
};
