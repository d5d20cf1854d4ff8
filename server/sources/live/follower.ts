import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../../model/errors';
import { after, before } from '../../platform/clock';
import type { Services } from '../../platform/context';
import type { Source } from '../../platform/generated/client';
import { storable } from '../../platform/storable';
import { transact, type Tx } from '../../platform/transaction';
import { type Place, placeOf } from '../hermes/place';
import { toRows, translate, type Translation } from '../hermes/translate';
import { noRows } from '../mirror';
import { mirrorIds } from '../mirror-ids';
import { pruneRows, writeRows } from '../write-mirror';
import { countsOf, differences, isEmpty } from './differences';
import { type Board, readChanges } from './read-changes';
import { WorkerLogs } from './worker-logs';

const renewMs = 1000;
/** A board that nobody has read for this long passes to any process that can, or is marked as unreadable. */
export const leaseMs = 4000;
/** A long history goes in piece by piece, because on PGlite every request waits for a transaction. */
const eventsAtOnce = 2000;

const shown = ['briefs', 'tasks', 'daemons', 'queues', 'traces', 'sources'] as const;

class Displaced extends Error {}

/**
 * Keeps the mirror of one board. It remembers what it wrote and writes only the difference, which is right
 * only while nobody else writes. So one process holds a lease on the source, every write is fenced by it,
 * and whoever takes over compares the whole mirror once.
 */
export class Follower {
  readonly #id = randomUUID();
  readonly #logs: WorkerLogs;
  #stopped = false;
  #restUntil = new Date(0);
  #board?: Board;
  #written?: { cards: Board['cards']; place: Place; translation: Translation };

  constructor(
    private readonly services: Services,
    private readonly sourceId: string,
    private readonly path: string,
  ) {
    this.#logs = new WorkerLogs(services, sourceId, (work) => this.#write(work));
  }

  async look(): Promise<void> {
    const { db, clock } = this.services;
    if (this.#stopped || clock.now() < this.#restUntil) return;
    const source = await db.source.findUnique({ where: { id: this.sourceId }, select: leaseColumns });
    if (!source) return;
    const ageMs = clock.now().getTime() - source.asOf.getTime();
    if (source.followerId !== this.#id) {
      this.#board = this.#written = undefined;
      if (source.followerId !== null && ageMs <= leaseMs) return;
    }
    const complain = (fault: string) =>
      ageMs > leaseMs && fault !== source.fault && this.#mark(source, fault);

    try {
      const { cards } = (this.#board = await readChanges(this.path, this.#board));
      const place = placeOf(this.path);
      if (cards !== this.#written?.cards || !isDeepStrictEqual(place, this.#written.place))
        await this.#mirror(cards, place);
      if (source.fault !== null) await this.#write(announce);
      else if (ageMs >= renewMs)
        await db.source.updateMany({ where: this.#held, data: { asOf: clock.now() } });
      await this.#logs.follow();
    } catch (error) {
      if (error instanceof Refusal) return void (await complain(error.message));
      // A commit may have gone through although its answer was lost.
      this.#written = undefined;
      if (error instanceof Displaced) return;
      this.#restUntil = after(clock.now(), leaseMs);
      await complain("Signalbox failed to mirror it. The server's log says why.");
      throw error;
    }
  }

  /** Makes a look that is under way end at its next write, and later ones do nothing. */
  stop(): void {
    this.#stopped = true;
  }

  /** Lets another process take over without waiting for the lease to run out. */
  async leave(): Promise<void> {
    await this.services.db.source.updateMany({ where: this.#held, data: { followerId: null } });
  }

  get #held() {
    return { id: this.sourceId, followerId: this.#id };
  }

  #mark({ asOf }: Pick<Source, 'asOf'>, fault: string): Promise<void> {
    return transact(this.services, 'follower', async (tx) => {
      // Unless another process has read it meanwhile.
      await tx.db.source.updateMany({ where: { id: this.sourceId, asOf }, data: { fault } });
      announce(tx);
    });
  }

  async #mirror(cards: Board['cards'], place: Place): Promise<void> {
    const { sourceId } = this;
    const earlier = this.#written?.translation;
    const translation = translate([...cards.values()], place, mirrorIds(sourceId), earlier);
    const { added, removed } = earlier
      ? differences(earlier, translation)
      : { added: toRows(translation), removed: undefined };
    const clean = <Rows>(rows: Rows) => storable(rows, this.services.mask);

    if (
      !removed ||
      !isEmpty(added) ||
      !isEmpty(removed) ||
      !isDeepStrictEqual(translation.facts, earlier?.facts)
    ) {
      const { events, ...rows } = clean(added);
      await this.#write(
        async (tx) => {
          await pruneRows(tx.db, sourceId, { ...rows, events }, removed && clean(removed));
          await writeRows(tx.db, sourceId, { ...rows, events: events.slice(0, eventsAtOnce) });
          const data = { facts: { ...clean(translation.facts) }, counts: countsOf(translation) };
          await tx.db.source.updateMany({ where: this.#held, data });
          announce(tx);
        },
        { takeOver: !earlier },
      );
      for (let start = eventsAtOnce; start < events.length; start += eventsAtOnce) {
        await this.#write(async (tx) => {
          await writeRows(tx.db, sourceId, {
            ...noRows(),
            events: events.slice(start, start + eventsAtOnce),
          });
          tx.hint('changed:traces');
        });
      }
    }
    this.#written = { cards, place, translation };
    this.#logs.watch(place.logs, translation);
  }

  #write(work: (tx: Tx) => unknown, { takeOver = false } = {}): Promise<void> {
    const { sourceId: id, services } = this;
    return transact(services, 'follower', async (tx) => {
      const free = [{ followerId: null }, { asOf: { lt: before(tx.now, leaseMs) } }];
      const where = takeOver ? { id, OR: [this.#held, ...free] } : this.#held;
      const { count } = await tx.db.source.updateMany({ where, data: { followerId: this.#id } });
      if (count === 0 || this.#stopped) throw new Displaced();
      await work(tx);
      // From the end of the work, or a long transaction would commit a lease that has already run out.
      await tx.db.source.updateMany({ where: { id }, data: { asOf: services.clock.now(), fault: null } });
    });
  }
}

const leaseColumns = { followerId: true, asOf: true, fault: true } as const;

function announce(tx: Tx): void {
  for (const subject of shown) tx.hint(`changed:${subject}`);
}
