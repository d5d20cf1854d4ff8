import * as z from 'zod';
import { byId } from '../../platform/group';
import { storable } from '../../platform/storable';
import type { Connection } from './api';
import { type Mask, maskFor } from './masking';
import { Agent, Budgets, Company, type Incident, ListedIssue, Run } from './records';

/** What holds for all of a company's issues. */
export interface Overview {
  company: Company;
  agents: Map<string, Agent>;
  /** The budgets that have stopped work. */
  incidents: Incident[];
  mask: Mask;
}

const ConfiguredAgent = Agent.extend({ adapterConfig: z.unknown().optional() });

export async function readOverview({ api, companyId }: Connection): Promise<Overview> {
  const path = `/companies/${companyId}`;
  const company = await api.get(path, Company);
  const [configured, budgets] = await Promise.all([
    api.get(`${path}/agents`, z.array(ConfiguredAgent)),
    api.get(`${path}/budgets/overview`, Budgets),
  ]);
  const mask = maskFor(configured.map(({ adapterConfig }) => adapterConfig));
  const agents = storable(
    configured.map(({ adapterConfig, ...agent }) => agent),
    mask,
  );
  const incidents = budgets.activeIncidents.filter(({ thresholdType }) => thresholdType === 'hard');
  return { company, agents: byId(agents), incidents, mask };
}

const pageIssues = 500;

/** Pages go by id, so an issue that changes meanwhile is neither missed nor repeated. */
export async function listIssues({ api, companyId }: Connection, since?: Date): Promise<ListedIssue[]> {
  const issues: ListedIssue[] = [];
  const query = new URLSearchParams({ sortField: 'id', sortDir: 'asc', limit: String(pageIssues) });
  query.set('includeRoutineExecutions', 'true');
  if (since) query.set('updatedSince', since.toISOString());
  for (;;) {
    const page = await api.get(`/companies/${companyId}/issues?${query.toString()}`, z.array(ListedIssue));
    issues.push(...page);
    const last = page.at(-1);
    if (!last || page.length < pageIssues || last.id === query.get('afterId')) return issues;
    query.set('afterId', last.id);
  }
}

/** The newest first. This list has no cursor, and takes a limit of 1,000 at most. */
export function listRuns({ api, companyId }: Connection, limit: number, agentId?: string): Promise<Run[]> {
  const query = `limit=${limit}${agentId ? `&agentId=${agentId}` : ''}`;
  return api.get(`/companies/${companyId}/heartbeat-runs?${query}`, z.array(Run));
}
