import { createToken } from '../access/create-token';
import { listSessions } from '../access/list-sessions';
import { listTokens } from '../access/list-tokens';
import { revokeSession } from '../access/revoke-session';
import { revokeToken } from '../access/revoke-token';
import { createAlert } from '../alerts/create-alert';
import { getPause } from '../alerts/get-pause';
import { listAlerts } from '../alerts/list-alerts';
import { listMessages } from '../alerts/list-messages';
import { removeAlert } from '../alerts/remove-alert';
import { resumeAlerts } from '../alerts/resume-alerts';
import { sendTest } from '../alerts/send-test';
import { getRetention } from '../retention/get-retention';
import { runRetention } from '../retention/run-retention';
import { create, get, post, type Route } from './route';

export const adminRoutes: Route[] = [
  create('/tokens', createToken),
  get('/tokens', listTokens),
  post('/tokens/:id/revoke', revokeToken),
  get('/sessions', listSessions),
  post('/sessions/:id/revoke', revokeSession),

  create('/alerts', createAlert),
  get('/alerts', listAlerts),
  get('/alerts/pause', getPause),
  post('/alerts/resume', resumeAlerts),
  get('/alerts/:id/messages', listMessages),
  post('/alerts/:id/test', sendTest),
  post('/alerts/:id/remove', removeAlert),

  get('/retention', getRetention),
  post('/retention/run', runRetention),
];
