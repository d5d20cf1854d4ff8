import { isDeepStrictEqual } from 'node:util';
import type { Environment } from '../../platform/settings';
import type { Changes, Feed, LiveSource } from '../adapter';
import type { LogStore } from '../live/log-store';
import { mirrorIds } from '../mirror-ids';
import { type Card, toCards } from './cards';
import { DamageWatch } from './damage';
import { layoutOf } from './layout';
import { faultInLog } from './log-fault';
import { readBoard } from './read-board';
import { type Board, readChanges } from './read-changes';
import { withSqlite } from './sqlite';
import { inspectSqlite } from './sqlite-files';
import { readSurroundings } from './surroundings';
import { type BoardContext, toRows, translate, type Translation } from './translate';
import { WorkerLogs } from './worker-logs';

/** Keeps a board in memory, so that only the cards which have changed are read and translated again. */
export class BoardFeed implements Feed {
  readonly #logs = new WorkerLogs();
  readonly #damage: DamageWatch;
  #board?: Board;
  #damaged?: Pick<Board, 'stamp' | 'cards'>;
  #last?: { cards: Board['cards']; context: BoardContext; translation: Translation };

  constructor(
    private readonly source: LiveSource,
    private readonly environment: Environment = {},
  ) {
    this.#damage = new DamageWatch(source.location);
  }

  async readChanges(): Promise<Changes | undefined> {
    const { id, location } = this.source;
    const damage = await this.#damage.check();
    const { cards } = damage ? await this.#readDamaged() : await this.#readSound();
    const context = { surroundings: await readSurroundings(location, this.environment), damage };
    if (cards === this.#last?.cards && isDeepStrictEqual(context, this.#last.context)) return undefined;

    const { logs } = layoutOf(location);
    const logFaultOf = (card: Card) => faultInLog(logs, card);
    const earlier = this.#last?.translation;
    const translation = translate([...cards.values()], { ...context, logFaultOf }, mirrorIds(id), earlier);
    this.#last = { cards, context, translation };
    this.#logs.watch(logs, translation);
    return {
      rows: toRows(translation, earlier),
      replaces: earlier && toRows(earlier, translation),
      facts: translation.facts,
    };
  }

  copyLogs(store: LogStore): Promise<void> {
    return this.#logs.copyTo(store);
  }

  async #readSound(): Promise<Board> {
    try {
      return (this.#board = await readChanges(this.source.location, this.#board));
    } catch (error) {
      this.#damage.suspect();
      throw error;
    }
  }

  /** Reading single tasks needs the indexes, so a damaged board is read whole. */
  async #readDamaged() {
    const { stamp } = inspectSqlite(this.source.location);
    if (this.#damaged?.stamp === stamp) return this.#damaged;
    const { cards } = toCards(await withSqlite(this.source.location, readBoard));
    this.#board = undefined;
    return (this.#damaged = { stamp, cards: new Map(cards.map((card) => [card.id, card])) });
  }
}
