import type { ActionDraft } from '../../model/action';
import { shellWords } from '../../model/shell';
import { plural } from '../../model/text';
import type { Proposal } from './rule';
import type { OpenTask } from './snapshot';

const trialSize = 3;

const onTasks = (label: string, action: ActionDraft): Proposal => ({ label, action, on: 'task' });
const counted = (verb: string, tasks: OpenTask[], one = `${verb} the task`) =>
  tasks.length === 1 ? one : `${verb} ${plural(tasks.length, 'task')}`;

/** Adds a second proposal that tries the action on a few tasks first, if there are more than a few. */
export const withTrial = (all: Proposal, tasks: OpenTask[]): Proposal[] =>
  tasks.length > trialSize
    ? [all, { ...all, label: `Try ${trialSize} first`, action: { ...all.action, limit: trialSize } }]
    : [all];

export const unblock = (tasks: OpenTask[]) =>
  withTrial(onTasks(counted('Unblock', tasks, 'Unblock'), { type: 'unblock' }), tasks);
export const hold = (tasks: OpenTask[]) => onTasks(counted('Hold', tasks), { type: 'hold' });
export const cancel = (tasks: OpenTask[]) => onTasks(counted('Cancel', tasks), { type: 'cancel' });

/** Re-targeting running tasks to the address that they already have revokes their attempts and runs them again. */
export const requeue = ({ queue, daemonName }: OpenTask) =>
  onTasks('Revoke and run again', { type: 'retarget', to: daemonName ? { daemonName } : { queue } });

export const unpin = ({ queue }: OpenTask) =>
  onTasks(`Unpin, for any daemon of ${queue}`, { type: 'retarget', to: { queue } });

const [second, minute, hour] = [1000, 60_000, 3_600_000];
const roundMs = [
  ...[5, 10, 30].map((count) => count * second),
  ...[1, 2, 5, 10, 30].map((count) => count * minute),
  ...[1, 2, 4, 6, 8, 12, 24, 48, 96, 192].map((count) => count * hour),
];

/** A duration that a person might have chosen, for a remedy that lengthens one. */
export const roundUpMs = (ms: number) => roundMs.find((round) => round >= ms) ?? 24 * 24 * hour;

export const isTimeout = (error: string | null) => error?.startsWith('Timed out after') === true;

/** Nothing if one of them has no timeout, since it would be given one, or is a mirror's, which cannot be adjusted. */
export function lengthenTimeout(tasks: OpenTask[]): Proposal[] {
  if (tasks.length === 0 || tasks.some(({ timeoutMs, sourceId }) => timeoutMs === null || sourceId))
    return [];
  const longestMs = tasks.reduce((most, { timeoutMs }) => Math.max(most, timeoutMs ?? 0), 0);
  return [onTasks('Lengthen the timeout', { type: 'adjust', timeoutMs: roundUpMs(2 * longestMs) })];
}

export function submitPinnedTask(title: string, queue: string, daemonName: string): string {
  const lines = ['---', `tasks: ${JSON.stringify([{ title, daemonName }])}`, '---', title];
  return `${shellWords(['printf', '%s\\n', ...lines])} | ${shellWords(['signalbox', 'submit', '--queue', queue, '-'])}`;
}

export const startDaemon = (queue: string, name?: string | null) =>
  `${shellWords(['signalbox', 'daemon', '--queue', queue, ...(name ? ['--name', name] : [])])} -- COMMAND`;
