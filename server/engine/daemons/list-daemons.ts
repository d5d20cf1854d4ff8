import { Daemon, DaemonQuery } from '../../model/daemon';
import { page } from '../../model/fields';
import { jsonBytes } from '../../model/text';
import { allOf } from '../../platform/database';
import { Prisma } from '../../platform/generated/client';
import { toPage } from '../../platform/paging';
import { verb } from '../../platform/verb';
import { daemonFilter, inFleet, loadDaemons } from '../readers/daemon';

export const listDaemons = verb({
  summary: 'List daemons, newest first. One lost for a day that holds nothing is listed only by name',
  allow: ['viewer'],
  input: DaemonQuery,
  output: page(Daemon),
  async run({ db, clock }, { limit, cursor, ...filter }) {
    const where = allOf(
      daemonFilter(filter),
      cursor && Prisma.sql`d.id < ${cursor}`,
      !filter.name && inFleet(clock.now()),
    );
    return toPage(await loadDaemons(db, where, limit + 1), limit, jsonBytes);
  },
});
