import { Refusal } from '../../model/errors';
import type { Changes, Feed } from '../adapter';
import type { LogStore } from '../live/log-store';
import { mirrorIds } from '../mirror-ids';
import { keepRefusal } from '../source-file';
import type { Connection } from './api';
import { CompanyReader, type CompanyState } from './company-reader';
import { copyLog, logSizeOf } from './run-log';
import { type CompanyRows, toRows, Translator } from './translate';

const pollMs = 2000;
const logsAtOnce = 10;

/** Follows one company. */
export class CompanyFeed implements Feed {
  readonly #reader: CompanyReader;
  readonly #translator: Translator;
  #lookAt = 0;
  #isHealthy = false;
  /** Why the last look failed, which stands until the next. */
  #fault: Refusal | undefined;
  #companyState?: CompanyState;
  #given?: CompanyRows;
  #gaveWhole = false;
  /** The size of each run's log when it was last copied, by the id of its attempt. */
  readonly #copied = new Map<string, number>();
  #logsDue = false;

  constructor(
    private readonly connection: Connection,
    sourceId: string,
  ) {
    this.#reader = new CompanyReader(connection);
    this.#translator = new Translator(mirrorIds(sourceId), connection);
  }

  async readChanges(urgent: boolean): Promise<Changes | undefined> {
    const companyState = urgent || Date.now() >= this.#lookAt ? await this.#look(urgent) : undefined;
    if (this.#fault) throw this.#fault;
    if (!companyState) return undefined;

    const [earlier, rows] = [this.#given, this.#translator.translate(companyState, new Date())];
    [this.#companyState, this.#given, this.#logsDue] = [companyState, rows, true];
    const { facts } = rows;
    // The whole source replaces all that is stored, so it must wait until the history has been read.
    if (this.#gaveWhole || !this.#reader.isComplete)
      return { rows: toRows(rows, earlier), replaces: toRows(earlier, rows), facts };
    this.#gaveWhole = true;
    return { rows: toRows(rows), facts };
  }

  async #look(urgent: boolean): Promise<CompanyState | undefined> {
    const read = async () => {
      if (!this.#isHealthy) await this.connection.api.checkHealth();
      return this.#reader.read(urgent || !this.#isHealthy);
    };
    const companyState = await read().catch(keepRefusal);
    this.#fault = companyState instanceof Refusal ? companyState : undefined;
    this.#isHealthy = !this.#fault;
    this.#lookAt = Date.now() + (this.#fault || this.#reader.isComplete ? pollMs : 0);
    return companyState instanceof Refusal ? undefined : companyState;
  }

  async copyLogs(store: LogStore): Promise<void> {
    if (!this.#logsDue || !this.#given || !this.#companyState) return;
    // After a failure, the next try comes with the next change.
    this.#logsDue = false;
    const due = [...this.#given.byIssue.values()]
      .flatMap(({ runs }) => runs)
      .filter(({ run, attempt }) => logSizeOf(run) > (this.#copied.get(attempt.id) ?? 0))
      .sort((a, b) => (a.attempt.id < b.attempt.id ? 1 : -1));
    for (const { run, attempt } of due.slice(0, logsAtOnce)) {
      await copyLog(this.connection.api, run, attempt, this.#companyState.mask, store);
      this.#copied.set(attempt.id, logSizeOf(run));
    }
    this.#logsDue = due.length > logsAtOnce;
  }
}
