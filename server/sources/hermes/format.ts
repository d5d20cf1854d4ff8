import { plural } from '../../model/text';
import type { MirrorFormat } from '../format';
import type { SourceFile } from '../source-file';
import { type Card, toCards } from './cards';
import { copyBoard, notesIn, takeNotes } from './copy-board';
import { findDamage } from './damage';
import { boardsOfRoot, isNamedAsBoard, nameOf, slugOf } from './layout';
import { readBoard } from './read-board';
import { isSqlite, withSqlite } from './sqlite';
import { inspectSqlite } from './sqlite-files';
import { warningsAbout } from './surroundings';
import { toRows, translate } from './translate';

/** A board has no id, so it is recognised at a later import by this many of its oldest tasks. */
const markedTasks = 200;

const missingWalWarning =
  'This board is in WAL mode, so the file alone may lack its newest rows. `signalbox import` reads them too.';

export const boardFormat: MirrorFormat = {
  label: 'a Hermes board',
  // A board whose header was overwritten is still taken, so that it is called damaged.
  recognises: (file) => isSqlite(file) || (!file.uploaded && isNamedAsBoard(file.path)),
  filesIn: boardsOfRoot,
  nameOf,
  // A board's newest rows may be in its WAL, and its file may be in the middle of a write.
  copy: copyBoard,
  async read(file, mask = (text) => text) {
    const board = await withSqlite(file.path, readBoard);
    const { cards, warnings } = toCards(board);
    if (file.uploaded && inspectSqlite(file.path).walMode) warnings.push(missingWalWarning);
    const notes = file.uploaded ? await notesOfUpload(file) : await takeNotes(file.path, cards);
    const logFaults = new Map(notes.logFaults.map(([id, fault]) => [id, mask(fault)]));
    const context = { ...notes, logFaultOf: ({ id }: Card) => logFaults.get(id) };
    warnings.push(...warningsAbout(notes.surroundings));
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
      toMirror: (ids) => ({ ...toRows(translate(cards, context, ids)), warnings }),
    };
  },
};

const notesOfUpload = ({ path, name }: SourceFile) =>
  withSqlite(
    path,
    (db) => notesIn(db) ?? { surroundings: { slug: slugOf(name) }, damage: findDamage(db), logFaults: [] },
  );
