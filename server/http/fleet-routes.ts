import { getExposure } from '../access/get-exposure';
import { getDaemon } from '../daemons/get-daemon';
import { getLineage } from '../daemons/get-lineage';
import { heartbeat } from '../daemons/heartbeat';
import { listDaemons } from '../daemons/list-daemons';
import { poll } from '../daemons/poll';
import { registerDaemon } from '../daemons/register-daemon';
import { stopDaemon } from '../daemons/stop-daemon';
import { acknowledgeSignal } from '../signals/acknowledge-signal';
import { getSignal } from '../signals/get-signal';
import { listSignals } from '../signals/list-signals';
import { sendSignal } from '../signals/send-signal';
import { listSweeps } from '../sweep/list-sweeps';
import { runSweep } from '../sweep/run-sweep';
import { create, get, post, type Route } from './route';

export const fleetRoutes: Route[] = [
  create('/daemons', registerDaemon),
  get('/daemons', listDaemons),
  get('/daemons/exposure', getExposure),
  get('/daemons/:id', getDaemon),
  get('/daemons/:id/lineage', getLineage),
  post('/daemons/:id/poll', poll),
  post('/daemons/:id/heartbeat', heartbeat),
  post('/daemons/:id/stop', stopDaemon),

  create('/signals', sendSignal),
  get('/signals', listSignals),
  get('/signals/:id', getSignal),
  post('/signals/:id/ack', acknowledgeSignal),

  post('/sweeps', runSweep),
  get('/sweeps', listSweeps),
];
