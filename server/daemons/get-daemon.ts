import { Daemon } from '../model/daemon';
import { ById } from '../model/fields';
import { verb } from '../platform/verb';
import { ownDaemon } from '../transitions/daemon-rows';
import { loadDaemon } from '../views/daemon';
import { isPerson } from '../views/reach';

export const getDaemon = verb({
  summary: 'Read a daemon',
  allow: ['viewer', 'daemon'],
  input: ById,
  output: Daemon,
  async run({ db, principal }, { id }) {
    if (!isPerson(principal)) ownDaemon(principal, id, await db.daemon.findUnique({ where: { id } }));
    return loadDaemon(db, id);
  },
});
