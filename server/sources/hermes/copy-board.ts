import { rmSync } from 'node:fs';
import * as z from 'zod';
import { type Card, toCards } from './cards';
import { Damage, findDamage } from './damage';
import { layoutOf } from './layout';
import { faultInLog } from './log-fault';
import { openBoard, readBoard, tableNames } from './read-board';
import { selectText, type Sqlite, sqlText, withSqlite } from './sqlite';
import { readSurroundings, Surroundings } from './surroundings';

/** What a board's file does not say about itself. A copy carries it to the server in a table of its own. */
const Notes = z.object({
  surroundings: Surroundings,
  damage: Damage.optional(),
  /** By task id. */
  logFaults: z.array(z.tuple([z.string(), z.string()])),
});
type Notes = z.infer<typeof Notes>;

const notesTable = 'signalbox_notes';

export async function takeNotes(path: string, cards: Card[]): Promise<Notes> {
  const { logs } = layoutOf(path);
  return {
    surroundings: await readSurroundings(path, process.env),
    damage: await withSqlite(path, findDamage),
    logFaults: cards.flatMap((card) => {
      const fault = faultInLog(logs, card);
      return fault ? [[card.id, fault] satisfies [string, string]] : [];
    }),
  };
}

/** Undefined for a file that was uploaded as it lay. */
export function notesIn(db: Sqlite): Notes | undefined {
  const columns = selectText(db, ['name'], `pragma_table_info('${notesTable}', 'file')`).flat();
  if (!columns.includes('notes')) return undefined;
  const [text] = selectText(db, ['notes'], `file.${notesTable} WHERE json_valid(notes)`).flat();
  return Notes.safeParse(JSON.parse(text ?? 'null')).data;
}

/**
 * Writes the board as it is at one instant into a new file, with its notes. Only the tables that we read are
 * copied, row by row, which leaves out people's chat ids and gets past a damaged index.
 */
export async function copyBoard(path: string, copy: string): Promise<void> {
  const notes = await takeNotes(path, toCards(await withSqlite(path, readBoard)).cards);
  await withSqlite(path, (db) => {
    rmSync(copy, { force: true });
    db.exec(`ATTACH ${sqlText(copy)} AS copy`);
    try {
      const schema = openBoard(db);
      for (const table of tableNames.filter((table) => schema[table].length > 0))
        db.exec(`CREATE TABLE copy.${table} AS SELECT * FROM file.${table} NOT INDEXED ORDER BY rowid`);
      db.exec(`CREATE TABLE copy.${notesTable} AS SELECT ${sqlText(JSON.stringify(notes))} AS notes; COMMIT`);
    } finally {
      if (db.inTransaction) db.exec('ROLLBACK');
      db.exec('DETACH copy');
    }
  });
}
