import * as z from 'zod';
import { clip } from '../../model/text';
import { selectText, type Sqlite, withSqlite } from './sqlite';
import { inspectSqlite } from './sqlite-files';

export const Damage = z.object({
  detail: z.string().max(500),
  /** Only the entries of indexes are wrong, which `hermes kanban repair` mends. */
  repairable: z.boolean(),
});
export type Damage = z.infer<typeof Damage>;

const indexEntries = /^(wrong # of entries in|row \d+ missing from) index /;

/** The check that Hermes makes before it opens a board. It reads every page. */
export function findDamage(db: Sqlite): Damage | undefined {
  const messages = checkIntegrity(db);
  const [first = 'ok'] = messages;
  if (first === 'ok') return undefined;
  return {
    detail: clip(first.replace(/^\*\*\*.*\n/, '').split('\n')[0] ?? '', 200),
    repairable: messages.every((message) => indexEntries.test(message)),
  };
}

function checkIntegrity(db: Sqlite): string[] {
  try {
    const rows = selectText(db, ['integrity_check'], 'pragma_integrity_check');
    return rows.map(([message]) => message ?? '');
  } catch (error) {
    const { message } = error as Error;
    if (/malformed|corrupt/i.test(message)) return [message];
    throw error;
  }
}

const lockWaitMs = 500;
/** A board that keeps changing is checked for at most one part in this many of the time. */
const restPerCheck = 200;
const smallBoardBytes = 256 * 1024;

/** Checks a live board again after it has changed, and a large one less often. */
export class DamageWatch {
  #checked?: { stamp: string; damage: Damage | undefined };
  #dueAt = 0;

  constructor(private readonly path: string) {}

  async check(): Promise<Damage | undefined> {
    const { stamp, bytes } = inspectSqlite(this.path);
    const resting = bytes > smallBoardBytes && !this.#checked?.damage && performance.now() < this.#dueAt;
    if (stamp === this.#checked?.stamp || resting) return this.#checked?.damage;
    const startedAt = performance.now();
    this.#checked = { stamp, damage: await withSqlite(this.path, findDamage, lockWaitMs) };
    this.#dueAt = performance.now() + restPerCheck * (performance.now() - startedAt);
    return this.#checked.damage;
  }

  /** Makes the next check a real one, if the board has changed since the last. */
  suspect(): void {
    this.#dueAt = 0;
  }
}
