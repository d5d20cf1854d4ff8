import { getExposure } from '../../admin/access/get-exposure';
import { getDaemon } from '../../engine/daemons/get-daemon';
import { getLineage } from '../../engine/daemons/get-lineage';
import { heartbeat } from '../../engine/daemons/heartbeat';
import { listDaemons } from '../../engine/daemons/list-daemons';
import { poll } from '../../engine/daemons/poll';
import { registerDaemon } from '../../engine/daemons/register-daemon';
import { stopDaemon } from '../../engine/daemons/stop-daemon';
import { acknowledgeSignal } from '../../engine/signals/acknowledge-signal';
import { getSignal } from '../../engine/signals/get-signal';
import { listSignals } from '../../engine/signals/list-signals';
import { sendSignal } from '../../engine/signals/send-signal';
import { listSweeps } from '../../engine/sweep/list-sweeps';
import { runSweep } from '../../engine/sweep/run-sweep';
import { listFinishedTasks } from '../../engine/workspaces/list-finished-tasks';
import { create, get, post, type Route } from './route';

export const fleetRoutes: Route[] = [
  create('/daemons', { registerDaemon }),
  get('/daemons', { listDaemons }),
  get('/daemons/exposure', { getExposure }),
  get('/daemons/:id', { getDaemon }),
  get('/daemons/:id/lineage', { getLineage }),
  post('/daemons/:id/poll', { poll }),
  post('/daemons/:id/heartbeat', { heartbeat }),
  post('/daemons/:id/finished-tasks', { listFinishedTasks }),
  post('/daemons/:id/stop', { stopDaemon }),

  create('/signals', { sendSignal }),
  get('/signals', { listSignals }),
  get('/signals/:id', { getSignal }),
  post('/signals/:id/ack', { acknowledgeSignal }),

  post('/sweeps', { runSweep }),
  get('/sweeps', { listSweeps }),
];
