import { limits } from '../../model/limits';
import { clip } from '../../model/text';
import { groupBy } from '../../platform/group';
import { type MirrorBrief, type MirrorDaemon, type MirrorRows, noRows, type SourceFacts } from '../mirror';
import type { MirrorIds } from '../mirror-ids';
import type { Connection } from './api';
import type { CompanyState } from './company-reader';
import { availableAgents, daemonOf } from './daemons';
import { type IssueRows, rowsOfIssue, titleOf } from './issue-rows';
import type { IssueRecord } from './read-issue';
import { hasEnded, isFinished, type ListedIssue } from './records';

export interface CompanyFacts extends SourceFacts {
  origin: string;
  companyId: string;
  /** The agents that can be given an issue. */
  agents: { id: string; name: string }[];
}

export interface CompanyRows {
  facts: CompanyFacts;
  daemons: MirrorDaemon[];
  briefs: MirrorBrief[];
  byIssue: Map<string, IssueRows>;
}

/** Turns pictures of one company into our rows. A finished issue is translated again only when it has changed. */
export class Translator {
  readonly #briefs = new WeakMap<ListedIssue, MirrorBrief>();
  readonly #finished = new WeakMap<IssueRecord, { surroundings: string; rows: IssueRows }>();

  constructor(
    private readonly ids: MirrorIds,
    private readonly connection: Connection,
  ) {}

  translate(companyState: CompanyState, now: Date): CompanyRows {
    const { ids } = this;
    const { agents, listed, records } = companyState;
    const daemons = [...agents.values()].map((agent) => daemonOf(agent, agents, ids));
    const names = daemons.map(({ id, name }) => id + name).join();
    const openChildren = groupBy([...listed.values()], (issue) =>
      isFinished(issue) ? undefined : issue.parentId,
    );
    const briefs = new Set<MirrorBrief>();

    const byIssue = new Map<string, IssueRows>();
    for (const [id, record] of records) {
      const brief = this.#briefOf(topOf(record.issue, listed), companyState);
      briefs.add(brief);
      const surroundings = `${brief.id} ${names} ${record.issue.blockedBy.filter(({ id }) => records.has(id)).length}`;
      const known = this.#finished.get(record);
      const context = {
        ...companyState,
        ids,
        now,
        briefId: brief.id,
        openChildren: openChildren.get(id)?.length ?? 0,
      };
      const rows = known?.surroundings === surroundings ? known.rows : rowsOfIssue(record, context);
      if (isFinished(record.issue) && record.runs.every(hasEnded))
        this.#finished.set(record, { surroundings, rows });
      byIssue.set(id, rows);
    }

    const available = availableAgents(agents);
    const { api, companyId } = this.connection;
    const facts = {
      origin: api.origin,
      companyId,
      agents: available,
      queues: available.map(({ name }) => name),
    };
    return { facts, daemons, briefs: [...briefs], byIssue };
  }

  #briefOf(top: ListedIssue, { mask }: CompanyState): MirrorBrief {
    const brief = this.#briefs.get(top) ?? {
      id: this.ids('brief', top.createdAt, top.id),
      externalId: top.identifier ?? top.id,
      title: mask(titleOf(top)),
      body: mask(clip(top.description ?? '', limits.proseLength)),
      author: 'paperclip',
      createdAt: top.createdAt,
    };
    this.#briefs.set(top, brief);
    return brief;
  }
}

function topOf(issue: ListedIssue, listed: CompanyState['listed']): ListedIssue {
  const line = new Set([issue]);
  let top = issue;
  // A set's iterator visits what is added on the way, and never one member twice.
  for (top of line) line.add(listed.get(top.parentId ?? '') ?? top);
  return top;
}

/** A company as a mirror, without the issues whose rows are the same in `other`. */
export function toRows(company: CompanyRows | undefined, other?: CompanyRows): MirrorRows {
  if (!company) return noRows();
  const issues = [...company.byIssue].flatMap(([id, rows]) => (other?.byIssue.get(id) === rows ? [] : rows));
  return {
    ...noRows(),
    daemons: company.daemons,
    briefs: company.briefs,
    tasks: issues.map(({ task }) => task),
    dependencies: issues.flatMap(({ dependencies }) => dependencies),
    attempts: issues.flatMap(({ runs }) => runs.map(({ attempt }) => attempt)),
    feedback: issues.flatMap(({ feedback }) => feedback),
    signals: issues.flatMap(({ signals }) => signals),
    spend: issues.flatMap(({ spend }) => spend),
    events: issues.flatMap(({ events }) => events),
  };
}
