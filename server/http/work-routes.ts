import { listAttempts } from '../attempts/list-attempts';
import { createBrief } from '../briefs/create-brief';
import { getBrief } from '../briefs/get-brief';
import { listBriefs } from '../briefs/list-briefs';
import { listRevisions } from '../briefs/list-revisions';
import { revertBrief } from '../briefs/revert-brief';
import { reviseBrief } from '../briefs/revise-brief';
import { listQueues } from '../queues/list-queues';
import { addDependencies } from '../tasks/add-dependencies';
import { createBatch } from '../tasks/create-batch';
import { createTask } from '../tasks/create-task';
import { getTask } from '../tasks/get-task';
import { giveFeedback } from '../tasks/give-feedback';
import { listTasks } from '../tasks/list-tasks';
import { getBriefTrace, getTaskTrace } from '../traces/get-trace';
import { create, get, post, type Route } from './route';

export const workRoutes: Route[] = [
  create('/briefs', createBrief),
  get('/briefs', listBriefs),
  get('/briefs/:id', getBrief),
  create('/briefs/:id/revisions', reviseBrief),
  get('/briefs/:id/revisions', listRevisions),
  create('/briefs/:id/revert', revertBrief),
  get('/briefs/:id/trace', getBriefTrace),

  create('/tasks', createTask),
  create('/tasks/batch', createBatch),
  get('/tasks', listTasks),
  get('/tasks/:id', getTask),
  post('/tasks/:id/dependencies', addDependencies),
  create('/tasks/:id/feedback', giveFeedback),
  get('/tasks/:id/attempts', listAttempts),
  get('/tasks/:id/trace', getTaskTrace),

  get('/queues', listQueues),
];
