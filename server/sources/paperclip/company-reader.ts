import * as z from 'zod';
import { byId } from '../../platform/group';
import { storable } from '../../platform/storable';
import type { Connection } from './api';
import { listIssues, listRuns, type Overview, readOverview } from './read-company';
import { type IssueRecord, type KnownRuns, readIssue } from './read-issue';
import { Activity, hasEnded, isFinished, type ListedIssue, type Run } from './records';

/** Paperclip does not log every change, so what it could have missed is looked at again after these times. */
const recheckMs = 60_000;
const relistMs = 600_000;
/** An issue's `updatedAt` is set before its change commits. */
const overlapMs = 10_000;
const [activityEntries, recentRuns, allRuns] = [200, 50, 1000];
/** How long one reading goes on with finished issues, before it looks for changes again. */
const historyMs = 1500;

/** What has been read of a company. */
export interface CompanyState extends Overview {
  listed: Map<string, ListedIssue>;
  /** Those of the listed issues that have been read in full. A record is replaced when it is read again. */
  records: Map<string, IssueRecord>;
}

/**
 * Keeps what is known of one company current with few requests. Paperclip's event stream takes no board key, so the
 * newest entry of its activity log stands in for it: while that is the same and nothing runs, nothing else is asked.
 */
export class CompanyReader {
  #overview?: Overview;
  readonly #listed = new Map<string, ListedIssue>();
  readonly #records = new Map<string, IssueRecord>();
  #runs: KnownRuns = new Map();
  /** The issues to read at the next look, and those that wait their turn because they cannot be stuck. */
  readonly #changed = new Set<string>();
  readonly #history = new Set<string>();
  /** One change is several writes, and only some are logged. So what has changed is read once more. */
  #justChanged: string[] = [];
  #newestEntry: string | undefined;
  #listedUpToMs = overlapMs;
  #recheckAt = 0;
  #relistAt = 0;

  constructor(private readonly connection: Connection) {}

  get isComplete(): boolean {
    return this.#history.size === 0;
  }

  /** Gives nothing if nothing can have changed. After a failure, the next reading makes up for it. */
  async read(thorough: boolean): Promise<CompanyState | undefined> {
    const isDue = thorough || Date.now() >= this.#recheckAt;
    const entries = await this.#newActivity();
    const stirred = isDue || entries.length > 0 || this.#justChanged.length > 0;
    const isBusy = [...this.#runs.values()].some((run) => !hasEnded(run));
    if (!stirred && !isBusy && this.isComplete && this.#changed.size === 0) return undefined;

    const overview = (this.#overview = (!stirred && this.#overview) || (await readOverview(this.connection)));
    if (stirred) await this.#listIssues(entries.length >= activityEntries);
    await this.#listRuns(overview);
    for (const entry of entries) for (const id of this.#concernedBy(entry)) this.#changed.add(id);

    const changed = [...this.#changed];
    for (const id of new Set([...changed, ...this.#justChanged, ...(isDue ? this.#awaitingRuns() : [])]))
      await this.#readIssue(id, overview);
    const until = Date.now() + historyMs;
    for (const id of this.#history) if (Date.now() < until) await this.#readIssue(id, overview);

    this.#changed.clear();
    this.#justChanged = changed;
    this.#newestEntry = entries[0]?.id ?? this.#newestEntry;
    if (isDue) this.#recheckAt = Date.now() + recheckMs;
    return { ...overview, listed: this.#listed, records: this.#records };
  }

  /** The newest first. */
  async #newActivity(): Promise<Activity[]> {
    const { api, companyId } = this.connection;
    const read = (limit: number) =>
      api.get(`/companies/${companyId}/activity?limit=${limit}`, z.array(Activity));
    const newest = await read(1);
    if (newest[0]?.id === this.#newestEntry) return [];
    if (!this.#overview) return newest;
    const entries = await read(activityEntries);
    const seenAt = entries.findIndex(({ id }) => id === this.#newestEntry);
    return seenAt < 0 ? entries : entries.slice(0, seenAt);
  }

  async #listIssues(missedEntries: boolean): Promise<void> {
    const isWhole = missedEntries || Date.now() >= this.#relistAt;
    const issues = await listIssues(
      this.connection,
      isWhole ? undefined : new Date(this.#listedUpToMs - overlapMs),
    );
    for (const issue of issues.sort((a, b) => b.updatedAt.getTime() - a.updatedAt.getTime())) {
      this.#listedUpToMs = Math.max(this.#listedUpToMs, issue.updatedAt.getTime());
      const known = this.#listed.get(issue.id);
      const canWait = isFinished(issue) || issue.status === 'backlog';
      if (known?.updatedAt.getTime() === issue.updatedAt.getTime() && (canWait || !missedEntries)) continue;
      this.#listed.set(issue.id, issue);
      (canWait && !this.#records.has(issue.id) && this.#relistAt === 0 ? this.#history : this.#changed).add(
        issue.id,
      );
    }
    if (!isWhole) return;
    const present = byId(issues);
    for (const id of this.#listed.keys()) if (!present.has(id)) this.#forget(id);
    this.#relistAt = Date.now() + relistMs;
  }

  async #listRuns({ mask }: Overview): Promise<void> {
    let runs = await listRuns(this.connection, recentRuns);
    // An open run may have dropped out of the short list, or so many have begun that some were never in it.
    const shown = byId(runs);
    const lostSight =
      [...this.#runs.values()].some((run) => !hasEnded(run) && !shown.has(run.id)) ||
      !runs.some(({ id }) => this.#runs.has(id));
    if (runs.length === recentRuns && lostSight) runs = await listRuns(this.connection, allRuns);

    const earlier = this.#runs;
    this.#runs = byId(storable(runs, mask));
    const progressOf = (run?: Run) => `${run?.status} ${run?.lastOutputBytes}`;
    for (const run of this.#runs.values()) {
      const hasMoved =
        progressOf(earlier.get(run.id)) !== progressOf(run) && (earlier.size > 0 || !hasEnded(run));
      if (hasMoved) for (const id of this.#issuesOf(run.id)) this.#changed.add(id);
    }
  }

  #issuesOf(runId: string): string[] {
    const { issueId } = this.#runs.get(runId) ?? {};
    if (issueId) return this.#listed.has(issueId) ? [issueId] : [];
    return this.#where(({ runs }) => runs.some(({ id }) => id === runId));
  }

  #concernedBy({ action, entityType, entityId, runId }: Activity): string[] {
    return [
      ...(entityType === 'issue' && this.#listed.has(entityId) ? [entityId] : []),
      ...(runId ? this.#issuesOf(runId) : []),
      // These entries name a tree's root or an approval, and not the issues that they reach.
      ...(action.startsWith('issue.tree_hold')
        ? this.#where(({ issue }) => !isFinished(issue) && !!issue.parentId)
        : []),
      ...(entityType === 'approval'
        ? this.#where(({ issue }) => !isFinished(issue) && issue.status !== 'backlog')
        : []),
    ];
  }

  /** A wake request that starts nothing is not logged. */
  #awaitingRuns(): string[] {
    return this.#where(
      ({ issue, hold }) =>
        ['todo', 'in_progress'].includes(issue.status) &&
        !!issue.assigneeAgentId &&
        !hold &&
        issue.blockedBy.every(isFinished),
    );
  }

  #where(test: (record: IssueRecord) => boolean): string[] {
    return [...this.#records].flatMap(([id, record]) => (test(record) ? id : []));
  }

  async #readIssue(id: string, { mask }: Overview): Promise<void> {
    const hasChildren = [...this.#listed.values()].some(({ parentId }) => parentId === id);
    const reading = { mask, known: this.#runs, hasChildren, earlier: this.#records.get(id) };
    const record = this.#listed.has(id) ? await readIssue(this.connection.api, id, reading) : undefined;
    if (!record) return this.#forget(id);
    this.#records.set(id, record);
    this.#listed.set(id, record.issue);
    this.#history.delete(id);
  }

  #forget(id: string): void {
    for (const all of [this.#listed, this.#records, this.#history]) all.delete(id);
  }
}
