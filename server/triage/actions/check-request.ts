import { type ActionDraft, actionRules } from '../../model/action';
import { adjustableFields, givenFields } from '../../model/adjustables';
import { invalid } from '../../model/errors';
import type { TargetKind } from '../../model/target-kind';
import type { ActionInput } from './rule';

export const listFields = {
  task: 'taskIds',
  daemon: 'daemonIds',
  signal: 'signalIds',
  queue: 'queues',
  brief: 'briefIds',
} as const;

const ownFields = {
  to: 'retarget',
  option: 'answer',
  deadlineMs: 'drain',
  restart: 'drain',
  without: 'wake',
  withDependents: 'rerun',
} as const;

/** Refuses a request whose fields do not go together. */
export function checkRequest(request: ActionInput): void {
  const { type, filter } = request;
  const choices = [...Object.values(listFields), 'filter' as const];
  const [given, second] = choices.filter((field) => request[field]);
  if (!given || second) throw invalid(second ?? 'body', `Needs exactly one of ${choices.join(', ')}`);

  const { targets } = actionRules[type];
  const kind = filter ? filter.kind : listedKind(request);
  if (kind && !targets.includes(kind))
    throw invalid(
      filter ? 'filter.kind' : given,
      `${type} is for a ${targets.join(' or a ')}, not a ${kind}`,
    );

  for (const [field, owner] of Object.entries(ownFields)) {
    if (owner !== type && request[field as keyof typeof ownFields] !== undefined)
      throw invalid(field, `Only for ${owner}`);
  }
  const [setting] = givenFields(request);
  if (setting && type !== 'adjust') throw invalid(setting, 'Only for adjust');
  if (!setting && type === 'adjust')
    throw invalid('body', `Needs at least one of ${adjustableFields.join(', ')}`);
  if (type === 'answer' && !request.reason && !request.option)
    throw invalid('option', 'Choose an option, or give the answer as the reason');
  if (type === 'answer' && filter)
    throw invalid('filter', 'An answer is for the questions that signalIds names');
  if (type !== 'poke' && type !== 'answer' && !request.reason) throw invalid('reason', 'Required');
  if (request.withDependents && request.limit)
    throw invalid(
      'limit',
      'Cannot go with withDependents, since it would leave out some of what was built on a task',
    );
  if (type === 'retarget' && !request.to) throw invalid('to', 'Required');
}

export const listedKind = (request: ActionDraft) =>
  (Object.keys(listFields) as TargetKind[]).find((kind) => request[listFields[kind]]);
