import { Daemon } from '../../model/daemon';
import { notFound } from '../../model/errors';
import { ById, items } from '../../model/fields';
import { jsonBytes } from '../../model/text';
import { fitting } from '../../platform/paging';
import { verb } from '../../platform/verb';
import { familyOf, loadDaemons } from '../readers/daemon';

const maxDaemons = 10_000;

export const getLineage = verb({
  summary: 'List every daemon linked to this one by succession or spawning, oldest first',
  allow: ['viewer'],
  input: ById,
  output: items(Daemon),
  async run({ db }, { id }) {
    const daemon = await db.daemon.findUnique({ where: { id } });
    if (!daemon) throw notFound('daemon', id);
    return { items: fitting(await loadDaemons(db, familyOf(daemon), maxDaemons), jsonBytes).reverse() };
  },
});
