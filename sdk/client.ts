import type { Readable } from 'node:stream';
import type * as z from 'zod';
import type { CreatedToken, NewToken, Token } from '../server/model/access';
import type * as action from '../server/model/action';
import type * as attempt from '../server/model/attempt';
import type * as brief from '../server/model/brief';
import type * as daemon from '../server/model/daemon';
import type { Event } from '../server/model/event';
import type { AuditExportQuery, ExportFormat, ResultsQuery } from '../server/model/export';
import type { Feedback, NewFeedback } from '../server/model/feedback';
import type { Page, PageRequest } from '../server/model/fields';
import type { Explanation, FindingList, FindingQuery } from '../server/model/finding';
import type {
  FindingHistoryQuery,
  StoredFinding,
  StoredFindingDetail,
} from '../server/model/finding-history';
import type { NewQuestion, Question } from '../server/model/question';
import type { NewNote, Note, NoteQuery } from '../server/model/note';
import type { Queue } from '../server/model/queue';
import type { VerdictsRequest } from '../server/model/review';
import type { NewSignal, Signal, SignalQuery } from '../server/model/signal';
import type { Sweep } from '../server/model/sweep';
import type { NewTask, SiblingTask, Task, TaskQuery } from '../server/model/task';
import type * as schedule from '../server/model/schedule';
import type * as spend from '../server/model/spend';
import type { TimedEntry } from '../server/model/transcript';
import type * as turn from '../server/model/turn';
import type { Diff } from '../server/model/workspace';
import { Artifacts } from './artifacts';
import { type Connection, findConnection } from './connection';
import { request, type RequestOptions } from './transport';

export type ClientOptions = Partial<Connection> & RequestOptions;

/** Await it for one page, or loop over it with `for await` for the items of every page. */
export type Listing<Item> = PromiseLike<Page<Item>> & AsyncIterable<Item>;

type In<Schema> = z.input<Schema>;
type Paging = In<typeof PageRequest>;
type Items<Item> = { items: Item[] };

/** A path with each value escaped, so that an id can never name another route. */
const at = (parts: TemplateStringsArray, ...values: string[]) =>
  String.raw(parts, ...values.map(encodeURIComponent));

/** The HTTP API, typed. A request is repeated while the server is away, and never takes effect twice. */
export class Client {
  readonly url: string;
  readonly #options: Connection & RequestOptions;

  constructor(options: ClientOptions = {}) {
    this.#options = { ...options, ...findConnection(options) };
    this.url = this.#options.url;
  }

  /** The same client with some options changed, such as its token, abort signal or time limits. */
  with(options: ClientOptions): Client {
    return new Client({ ...this.#options, ...options });
  }

  /** Any route under `/api/v1`. */
  get<Answer>(path: string, query?: object): Promise<Answer> {
    return request(this.#options, { method: 'GET', path, query });
  }

  /** Any route under `/api/v1`, with an `Idempotency-Key`. */
  post<Answer>(path: string, body?: object): Promise<Answer> {
    return request(this.#options, { method: 'POST', path, body, keyed: true });
  }

  list<Item>(path: string, query?: object): Listing<Item> {
    const page = (paging?: Paging) => this.get<Page<Item>>(path, { ...query, ...paging });
    return {
      then: (resolve, reject) => page().then(resolve, reject),
      async *[Symbol.asyncIterator]() {
        for (let next = await page(); ; next = await page({ cursor: next.nextCursor })) {
          yield* next.items;
          if (!next.nextCursor) return;
        }
      },
    };
  }

  /** The whole database as of one instant, in the form that `signalbox restore` reads. */
  backup(): Promise<Readable> {
    return request(this.#options, { method: 'GET', path: '/backup', streamed: 'application/gzip' });
  }

  /**
   * Posts without an `Idempotency-Key`, for a call that is harmless to repeat. That spares the server saving its
   * answer.
   */
  #repeatable<Answer>(path: string, body?: object): Promise<Answer> {
    return request(this.#options, { method: 'POST', path, body });
  }

  readonly briefs = {
    create: (body: brief.NewBrief) => this.post<brief.CreatedBrief>('/briefs', body),
    get: (id: string) => this.get<brief.Brief>(at`/briefs/${id}`),
    list: (query?: In<typeof brief.BriefQuery>) => this.list<brief.BriefSummary>('/briefs', query),
    revise: (id: string, body: In<typeof brief.NewRevision>) =>
      this.post<brief.Brief>(at`/briefs/${id}/revisions`, body),
    revert: (id: string, body: In<typeof brief.Revert>) =>
      this.post<brief.Brief>(at`/briefs/${id}/revert`, body),
    revisions: (id: string, query?: Paging) => this.list<brief.Revision>(at`/briefs/${id}/revisions`, query),
    trace: (id: string, query?: Paging) => this.list<Event>(at`/briefs/${id}/trace`, query),
  };

  /** `id` is a schedule's id or its name. */
  readonly schedules = {
    /** Creates it, or updates the one that has this name. */
    save: (body: schedule.NewSchedule) => this.post<schedule.SavedSchedule>('/schedules', body),
    list: () => this.get<Items<schedule.Schedule>>('/schedules'),
    get: (id: string) => this.get<schedule.ScheduleDetail>(at`/schedules/${id}`),
    runs: (id: string) => this.get<Items<schedule.ScheduleRun>>(at`/schedules/${id}/runs`),
    run: (id: string, reason?: string) =>
      this.post<schedule.ScheduleDetail>(at`/schedules/${id}/run`, { reason }),
    pause: (id: string, reason?: string) =>
      this.post<schedule.ScheduleDetail>(at`/schedules/${id}/pause`, { reason }),
    resume: (id: string, reason?: string) =>
      this.post<schedule.ScheduleDetail>(at`/schedules/${id}/resume`, { reason }),
    takeOver: (id: string, reason?: string) =>
      this.post<schedule.ScheduleDetail>(at`/schedules/${id}/take-over`, { reason }),
    remove: (id: string, reason?: string) =>
      this.post<schedule.ScheduleDetail>(at`/schedules/${id}/remove`, { reason }),
  };

  readonly tasks = {
    create: (body: NewTask) => this.post<Task>('/tasks', body),
    /** All or nothing. A task's `dependsOn` may name a sibling's `ref`. */
    createMany: async (items: In<typeof SiblingTask>[]) =>
      (await this.post<Items<Task>>('/tasks/batch', { items })).items,
    get: (id: string) => this.get<attempt.TaskWithAttempts>(at`/tasks/${id}`),
    list: (query?: In<typeof TaskQuery>) => this.list<Task>('/tasks', query),
    /** Why it is not moving, down to the root cause. */
    why: (id: string) => this.get<Explanation>(at`/tasks/${id}/why`),
    addDependencies: (id: string, dependsOn: string[], optionalDependsOn?: string[]) =>
      this.post<Task>(at`/tasks/${id}/dependencies`, { dependsOn, optionalDependsOn }),
    /** Its branch against its base, with the comments on its lines. */
    diff: (id: string) => this.get<Diff>(at`/tasks/${id}/diff`),
    /** One verdict on many results, by id or by filter. With `dryRun`, a preview. */
    review: (body: VerdictsRequest) => this.post<action.ActionReport>('/reviews', body),
    giveFeedback: (id: string, body: NewFeedback) => this.post<Feedback>(at`/tasks/${id}/feedback`, body),
    trace: (id: string, query?: Paging) => this.list<Event>(at`/tasks/${id}/trace`, query),
  };

  readonly attempts = {
    get: (id: string) => this.get<attempt.Attempt>(at`/attempts/${id}`),
    result: async (id: string) => (await this.get<{ result: unknown }>(at`/attempts/${id}/result`)).result,
    readLog: (id: string, query?: { after?: number }) =>
      this.get<attempt.Log>(at`/attempts/${id}/logs`, query),
    log: (id: string, text: string, skippedBytes?: number) =>
      this.post<unknown>(at`/attempts/${id}/logs`, { text, skippedBytes }),
    progress: (id: string, note: string) => this.#repeatable<unknown>(at`/attempts/${id}/progress`, { note }),
    reportUsage: (id: string, report: spend.UsageReport) =>
      this.post<spend.UsageReceipt>(at`/attempts/${id}/usage`, report),
    complete: (id: string, result?: unknown, signalIds?: string[]) =>
      this.#repeatable<Task>(at`/attempts/${id}/complete`, { result, signalIds }),
    fail: (id: string, error: string, options?: { permanent?: boolean }) =>
      this.#repeatable<Task>(at`/attempts/${id}/fail`, { error, ...options }),
    /** With a question in words, or on questions that it has asked. */
    block: (id: string, on: string | { questionIds: string[] }) =>
      this.#repeatable<Task>(at`/attempts/${id}/block`, typeof on === 'string' ? { reason: on } : on),
    record: (id: string, items: TimedEntry[]) =>
      this.#repeatable<{ stopped: string | null }>(at`/attempts/${id}/transcript`, { items }),
    release: (id: string, body?: In<typeof attempt.Release>) =>
      this.#repeatable<Task>(at`/attempts/${id}/release`, body),
    wait: (id: string, body: attempt.WaitFor) => this.#repeatable<Task>(at`/attempts/${id}/wait`, body),
    settle: async (items: attempt.Settlement[]) =>
      (await this.#repeatable<Items<attempt.Settled>>('/attempts/settle', { items })).items,
  };

  readonly artifacts = new Artifacts(() => this.#options);

  readonly daemons = {
    register: (body: daemon.NewDaemon) => this.post<daemon.Daemon>('/daemons', body),
    poll: (id: string, body?: daemon.PollRequest) =>
      this.post<daemon.PollAnswer>(at`/daemons/${id}/poll`, body),
    heartbeat: (id: string, attemptIds: string[]) =>
      this.#repeatable<daemon.HeartbeatAnswer>(at`/daemons/${id}/heartbeat`, { attemptIds }),
    stop: (id: string, body?: In<typeof daemon.Goodbye>) =>
      this.#repeatable<daemon.Daemon>(at`/daemons/${id}/stop`, body),
    get: (id: string) => this.get<daemon.Daemon>(at`/daemons/${id}`),
    list: (query?: In<typeof daemon.DaemonQuery>) => this.list<daemon.Daemon>('/daemons', query),
    lineage: async (id: string) => (await this.get<Items<daemon.Daemon>>(at`/daemons/${id}/lineage`)).items,
  };

  readonly signals = {
    send: (body: NewSignal) => this.post<Signal>('/signals', body),
    ack: (id: string, daemonId: string, reply?: unknown) =>
      this.#repeatable<Signal>(at`/signals/${id}/ack`, { daemonId, reply }),
    get: (id: string) => this.get<Signal>(at`/signals/${id}`),
    list: (query?: In<typeof SignalQuery>) => this.list<Signal>('/signals', query),
  };

  /** A person answers with the action `answer`. */
  readonly questions = {
    ask: (attemptId: string, body: NewQuestion) =>
      this.post<Question>(at`/attempts/${attemptId}/questions`, body),
    get: (id: string, query?: { waitMs?: number }) => this.get<Question>(at`/questions/${id}`, query),
    withdraw: (id: string) => this.#repeatable<Question>(at`/questions/${id}/withdraw`),
  };

  readonly turns = {
    begin: (attemptId: string, body?: turn.NewTurn) =>
      this.post<turn.BegunTurn>(at`/attempts/${attemptId}/turns`, body),
    stage: (id: string, body: turn.NewCall) => this.post<turn.StagedCall>(at`/turns/${id}/calls`, body),
    commit: (id: string, body?: turn.TurnCommit) => this.post<unknown>(at`/turns/${id}/commit`, body),
    rollBack: (id: string, body: turn.TurnRollback) =>
      this.post<turn.RolledBack>(at`/turns/${id}/rollback`, body),
  };

  readonly rollbacks = {
    list: (query?: In<typeof turn.RollbackQuery>) => this.list<turn.Rollback>('/rollbacks', query),
  };

  readonly actions = {
    take: (body: action.ActionRequest) => this.post<action.ActionReport>('/actions', body),
    undo: (id: string, body: In<typeof action.UndoRequest>) =>
      this.post<action.ActionReport>(at`/actions/${id}/undo`, body),
    get: (id: string) => this.get<action.AuditEntry>(at`/actions/${id}`),
    list: (query?: In<typeof action.AuditQuery>) => this.list<action.AuditEntry>('/actions', query),
    results: (id: string, query?: Paging) =>
      this.list<action.ActionResult>(at`/actions/${id}/results`, query),
  };

  /** Each is a stream of CSV or JSON Lines. */
  readonly exports = {
    results: (format: ExportFormat, query?: In<typeof ResultsQuery>) =>
      this.#export('results', format, query),
    audit: (format: ExportFormat, query?: In<typeof AuditExportQuery>) =>
      this.#export('audit', format, query),
  };

  #export(name: string, format: ExportFormat, query?: object): Promise<Readable> {
    const streamed = `${format === 'csv' ? 'text/csv' : 'application/x-ndjson'}; charset=utf-8`;
    return request(this.#options, {
      method: 'GET',
      path: `/exports/${name}`,
      query: { ...query, format },
      streamed,
    });
  }

  readonly findings = {
    list: (query?: In<typeof FindingQuery>) => this.get<FindingList>('/findings', query),
    history: (query?: In<typeof FindingHistoryQuery>) => this.list<StoredFinding>('/findings/history', query),
    stored: (id: string) => this.get<StoredFindingDetail>(at`/findings/history/${id}`),
  };

  /** For people only. Neither a daemon's token nor an attempt's may read them. */
  readonly notes = {
    add: (body: In<typeof NewNote>) => this.post<Note>('/notes', body),
    list: (query: In<typeof NoteQuery>) => this.list<Note>('/notes', query),
    remove: (id: string) => this.post<Note>(at`/notes/${id}/remove`),
  };

  readonly queues = {
    list: (query?: Paging & { q?: string; sourceId?: string }) => this.list<Queue>('/queues', query),
  };

  readonly spend = {
    get: (query?: spend.SpendQuery) => this.get<spend.SpendReport>('/spend', query),
  };

  readonly prices = {
    list: () => this.get<spend.PriceList>('/prices'),
    set: (price: spend.NewPrice) => this.post<spend.PriceChange>('/prices', price),
    remove: (model: string) => this.post<spend.PriceChange>('/prices/remove', { model }),
  };

  readonly sweeps = {
    run: () => this.#repeatable<Sweep>('/sweeps'),
    list: (query?: Paging) => this.list<Sweep>('/sweeps', query),
  };

  readonly tokens = {
    create: (body: In<typeof NewToken>) => this.post<CreatedToken>('/tokens', body),
    list: (query?: Paging) => this.list<Token>('/tokens', query),
    replace: (id: string) => this.post<CreatedToken>(at`/tokens/${id}/replace`),
    revoke: (id: string, body?: { ifUnused?: boolean }) =>
      this.#repeatable<Token>(at`/tokens/${id}/revoke`, body),
  };
}
