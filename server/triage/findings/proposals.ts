import type { ActionDraft } from '../../model/action';
import { shellWords } from '../../model/shell';
import { plural } from '../../model/text';
import type { Proposal } from './rule';
import type { OpenTask } from './snapshot';

const trialSize = 3;

const onTasks = (label: string, action: ActionDraft): Proposal => ({ label, action, on: 'task' });
const counted = (verb: string, tasks: OpenTask[], one = `${verb} the task`) =>
  tasks.length === 1 ? one : `${verb} ${plural(tasks.length, 'task')}`;

/** The same on a few first, where there are more than a few. */
export const withTrial = (all: Proposal, tasks: OpenTask[]): Proposal[] =>
  tasks.length > trialSize
    ? [all, { ...all, label: `Try ${trialSize} first`, action: { ...all.action, limit: trialSize } }]
    : [all];

export const unblock = (tasks: OpenTask[]) =>
  withTrial(onTasks(counted('Unblock', tasks, 'Unblock'), { type: 'unblock' }), tasks);
export const hold = (tasks: OpenTask[]) => onTasks(counted('Hold', tasks), { type: 'hold' });
export const cancel = (tasks: OpenTask[]) => onTasks(counted('Cancel', tasks), { type: 'cancel' });

/** Running tasks of one address are revoked by a re-target to where they already are. */
export const requeue = ({ queue, daemonName }: OpenTask) =>
  onTasks('Revoke and run again', { type: 'retarget', to: daemonName ? { daemonName } : { queue } });

export const startDaemon = (queue: string, name?: string | null) =>
  `${shellWords(['signalbox', 'daemon', '--queue', queue, ...(name ? ['--name', name] : [])])} -- COMMAND`;
