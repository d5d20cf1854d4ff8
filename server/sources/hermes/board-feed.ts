import { isDeepStrictEqual } from 'node:util';
import type { Changes, Feed, LiveSource } from '../adapter';
import type { LogStore } from '../live/log-store';
import { mirrorIds } from '../mirror-ids';
import { type Layout, layoutOf } from './layout';
import { type Board, readChanges } from './read-changes';
import { toRows, translate, type Translation } from './translate';
import { WorkerLogs } from './worker-logs';

/** Keeps a board in memory, so that only the cards which have changed are read and translated again. */
export class BoardFeed implements Feed {
  readonly #logs = new WorkerLogs();
  #board?: Board;
  #last?: { cards: Board['cards']; layout: Layout; translation: Translation };

  constructor(private readonly source: LiveSource) {}

  async readChanges(): Promise<Changes | undefined> {
    const { id, location } = this.source;
    const { cards } = (this.#board = await readChanges(location, this.#board));
    const layout = layoutOf(location);
    if (cards === this.#last?.cards && isDeepStrictEqual(layout, this.#last.layout)) return undefined;

    const earlier = this.#last?.translation;
    const translation = translate([...cards.values()], layout, mirrorIds(id), earlier);
    this.#last = { cards, layout, translation };
    this.#logs.watch(layout.logs, translation);
    return {
      rows: toRows(translation, earlier),
      replaces: earlier && toRows(earlier, translation),
      facts: translation.facts,
    };
  }

  copyLogs(store: LogStore): Promise<void> {
    return this.#logs.copyTo(store);
  }
}
