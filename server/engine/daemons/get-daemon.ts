import { Daemon } from '../../model/daemon';
import { ById } from '../../model/fields';
import { verb } from '../../platform/verb';
import { isPerson } from '../authorisation/ownership';
import { loadDaemon } from '../readers/daemon';
import { ownDaemon } from '../transitions/daemon-rows';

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
