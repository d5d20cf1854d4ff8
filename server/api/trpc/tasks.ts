import { readLog } from '../../engine/attempts/read-log';
import { getAttemptDiff } from '../../engine/workspaces/get-diff';
import { countTasks } from '../../screens/count-tasks';
import { getTaskChanges } from '../../screens/get-task-changes';
import { getTaskDetail } from '../../screens/get-task-detail';
import { getTaskValues } from '../../screens/get-task-values';
import { listTaskRows } from '../../screens/list-task-rows';
import { listTimeline } from '../../screens/list-timeline';
import { query } from './procedures';

export const tasks = {
  rows: query(listTaskRows),
  counts: query(countTasks),
  get: query(getTaskDetail),
  changes: query(getTaskChanges),
  diff: query(getAttemptDiff),
  values: query(getTaskValues),
  timeline: query(listTimeline),
  log: query(readLog),
};
