import type { Obstacles } from '../../model/source';
import type { Source } from '../../platform/generated/client';
import type { Settings } from '../../platform/settings';
import { standingOf, type StandingRow } from '../format';
import type { SourceFacts } from '../mirror';
import { readOnlyReason } from '../read-only';
import { kanbanOf, pasteFor } from './fixes';
import { planFor } from './plans';

const buttons = ['unblock', 'retarget', 'poke', 'hold', 'cancel'] as const;

/** What stands in the way of each button of a mirrored task. A button that is not among them works. */
export function obstaclesOf(
  task: StandingRow,
  source: Pick<Source, 'kind' | 'path' | 'fault' | 'facts'>,
  claimExpired: boolean,
  settings: Pick<Settings, 'hermes'>,
): Obstacles {
  const readOnly = readOnlyReason(source, settings);
  const standing = standingOf(task, claimExpired);
  const kanban = kanbanOf({ ...(source.facts as SourceFacts), path: source.path });
  const obstacles: Obstacles = {};
  for (const type of buttons) {
    const wish = { type, to: { queue: 'PROFILE' }, reason: 'YOUR REASON' };
    const plan = source.kind === 'hermes' ? planFor(standing, wish) : undefined;
    const why = plan && 'why' in plan ? plan.why : readOnly;
    if (why) obstacles[type] = { why, command: (plan && pasteFor(kanban, [standing], wish)) || null };
  }
  return obstacles;
}
