import { readLog } from '../attempts/read-log';
import { countTasks } from '../overview/count-tasks';
import { getTaskDetail } from '../overview/get-task-detail';
import { getTaskValues } from '../overview/get-task-values';
import { listTaskRows } from '../overview/list-task-rows';
import { listTimeline } from '../overview/list-timeline';
import { query } from './procedures';

export const tasks = {
  rows: query(listTaskRows),
  counts: query(countTasks),
  get: query(getTaskDetail),
  values: query(getTaskValues),
  timeline: query(listTimeline),
  log: query(readLog),
};
