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
import { mutation, query } from './procedures';

export const admin = {
  tokens: { list: query(listTokens), create: mutation(createToken), revoke: mutation(revokeToken) },
  sessions: { list: query(listSessions), revoke: mutation(revokeSession) },
  alerts: {
    list: query(listAlerts),
    pause: query(getPause),
    resume: mutation(resumeAlerts),
    messages: query(listMessages),
    create: mutation(createAlert),
    test: mutation(sendTest),
    remove: mutation(removeAlert),
  },
  retention: { get: query(getRetention), run: mutation(runRetention) },
};
