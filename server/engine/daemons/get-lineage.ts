import * as z from 'zod';
import { Daemon } from '../../model/daemon';
import { notFound } from '../../model/errors';
import { ById, items } from '../../model/fields';
import { jsonBytes } from '../../model/text';
import { fitting } from '../../platform/paging';
import { verb } from '../../platform/verb';
import { familyOf, loadDaemons } from '../readers/daemon';

const maxDaemons = 10_000;

export const getLineage = verb({
  summary: 'List the latest 10,000 daemons linked to this one by succession or spawning, oldest first',
  allow: ['viewer'],
  input: ById,
  output: items(Daemon).extend({ omittedCount: z.int().describe('The older ones that did not fit') }),
  async run({ db }, { id }) {
    const daemon = await db.daemon.findUnique({ where: { id } });
    if (!daemon) throw notFound('daemon', id);
    const items = fitting(await loadDaemons(db, familyOf(daemon), maxDaemons), jsonBytes).reverse();
    const [{ omittedCount }] = await db.$queryRaw<[{ omittedCount: number }]>`
      SELECT count(*)::int AS "omittedCount" FROM daemon d WHERE ${familyOf(daemon)} AND d.id < ${items[0]?.id ?? ''}`;
    return { items, omittedCount };
  },
});
