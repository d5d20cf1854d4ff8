import { page } from '../../model/fields';
import { FindingHistoryQuery, StoredFinding } from '../../model/finding-history';
import { jsonBytes } from '../../model/text';
import { pageArgs, toPage } from '../../platform/paging';
import { verb } from '../../platform/verb';
import { loadStoredFindings } from './to-stored-finding';

export const listFindingHistory = verb({
  summary: 'List the findings that have been open, newest first, with when and how each cleared',
  allow: ['viewer'],
  input: FindingHistoryQuery,
  output: page(StoredFinding),
  async run({ db }, { key, cause, state, from, ...request }) {
    const args = pageArgs(request, 'newest');
    const where = {
      ...args.where,
      key,
      cause,
      clearedAt: state && { open: null, cleared: { not: null } }[state],
      OR: from ? [{ clearedAt: null }, { clearedAt: { gte: new Date(from) } }] : undefined,
    };
    return toPage(await loadStoredFindings(db, { ...args, where }), request.limit, jsonBytes);
  },
});
