import { appendLog } from '../attempts/append-log';
import { blockAttempt } from '../attempts/block-attempt';
import { completeAttempt } from '../attempts/complete-attempt';
import { failAttempt } from '../attempts/fail-attempt';
import { getAttempt } from '../attempts/get-attempt';
import { getResult } from '../attempts/get-result';
import { readLog } from '../attempts/read-log';
import { releaseAttempt } from '../attempts/release-attempt';
import { reportProgress } from '../attempts/report-progress';
import { settleAttempts } from '../attempts/settle-attempts';
import { waitForSignal } from '../attempts/wait-for-signal';
import { beginTurn } from '../turns/begin-turn';
import { commitTurn } from '../turns/commit-turn';
import { listRollbacks } from '../turns/list-rollbacks';
import { rollBack } from '../turns/roll-back';
import { stageCall } from '../turns/stage-call';
import { create, get, post, type Route } from './route';

export const attemptRoutes: Route[] = [
  get('/attempts/:id', getAttempt),
  get('/attempts/:id/result', getResult),
  post('/attempts/:id/complete', completeAttempt),
  post('/attempts/:id/fail', failAttempt),
  post('/attempts/:id/block', blockAttempt),
  post('/attempts/:id/release', releaseAttempt),
  post('/attempts/:id/wait', waitForSignal),
  post('/attempts/:id/progress', reportProgress),
  post('/attempts/:id/logs', appendLog),
  get('/attempts/:id/logs', readLog),
  post('/attempts/settle', settleAttempts),

  create('/attempts/:id/turns', beginTurn),
  post('/turns/:id/calls', stageCall),
  post('/turns/:id/commit', commitTurn),
  post('/turns/:id/rollback', rollBack),
  get('/rollbacks', listRollbacks),
];
