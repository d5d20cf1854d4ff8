import { AuditEntry, AuditQuery } from '../../model/action';
import { page } from '../../model/fields';
import { jsonBytes } from '../../model/text';
import { escapeLike } from '../../platform/database';
import { pageArgs, toPage } from '../../platform/paging';
import { verb } from '../../platform/verb';
import { loadEntries } from './audit-entry';

export const listActions = verb({
  summary: 'Read the audit log, newest first',
  allow: ['viewer'],
  input: AuditQuery,
  output: page(AuditEntry),
  async run({ db }, { type, q, ...request }) {
    const args = pageArgs(request, 'newest');
    const text = { contains: escapeLike(q?.trim() ?? ''), mode: 'insensitive' } as const;
    const OR = q ? [{ id: q }, { actor: text }, { reason: text }, { summary: text }] : undefined;
    return toPage(
      await loadEntries(db, { ...args, where: { ...args.where, type, OR } }),
      request.limit,
      jsonBytes,
    );
  },
});
