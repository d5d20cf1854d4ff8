import { actionRules, ActionType } from '../model/action';
import type { UnavailableActions } from '../model/source';
import type { Source } from '../platform/generated/client';
import type { Settings } from '../platform/settings';
import type { MirroredTask } from './adapter';
import { advisorOf } from './lookup';
import type { SourceFacts } from './mirror';
import { readOnlyReason } from './read-only';

/** Resuming a task is a trial in one of our own paused queues, and starting over needs one of our branches, so no mirrored task has those buttons. */
const buttons = ActionType.options.filter(
  (type) => type !== 'resume' && type !== 'start_over' && actionRules[type].targets.includes('task'),
);

/** Why each button of a mirrored task does not work. A button that is not listed works. */
export function obstaclesOf(
  task: MirroredTask,
  source: Pick<Source, 'kind' | 'path' | 'fault' | 'facts'>,
  settings: Pick<Settings, 'environment'>,
): UnavailableActions {
  const [advisor, readOnly] = [advisorOf(source.kind), readOnlyReason(source, settings)];
  const advised = { path: source.path, facts: source.facts as SourceFacts };
  const obstacles: UnavailableActions = {};
  for (const type of buttons) {
    const { whyNot = readOnly, command = null } = advisor?.assess(type, task, advised) ?? {};
    if (whyNot) obstacles[type] = { why: whyNot, command };
  }
  return obstacles;
}
