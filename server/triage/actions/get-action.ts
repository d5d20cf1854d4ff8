import { AuditEntry } from '../../model/action';
import { notFound } from '../../model/errors';
import { ById } from '../../model/fields';
import { verb } from '../../platform/verb';
import { loadEntries } from './audit-entry';

export const getAction = verb({
  summary: 'Read one entry of the audit log',
  allow: ['viewer'],
  input: ById,
  output: AuditEntry,
  async run({ db }, { id }) {
    const [entry] = await loadEntries(db, { where: { id } });
    if (!entry) throw notFound('action', id);
    return entry;
  },
});
