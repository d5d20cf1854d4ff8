import type { ActionType } from '../../model/action';
import type { Source } from '../../platform/generated/client';
import type { Settings } from '../../platform/settings';
import { standingOf, type StandingRow } from '../format';
import type { SourceFacts } from '../mirror';
import { readOnlyReason } from '../read-only';
import { kanbanOf, pasteFor } from './fixes';
import { planFor } from './plans';

/** Why an action cannot be applied from here, and the command that does it elsewhere, if one does. */
export type Obstacles = Partial<Record<ActionType, { why: string; command: string | null }>>;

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
  const entries = buttons.flatMap((type) => {
    if (source.kind !== 'hermes') return [[type, { why: readOnly, command: null }]];
    const wish = { type, to: { queue: 'PROFILE' }, reason: 'YOUR REASON' };
    const plan = planFor(standing, wish);
    const why = 'why' in plan ? plan.why : readOnly;
    return why ? [[type, { why, command: pasteFor(kanban, [standing], wish) || null }]] : [];
  });
  return Object.fromEntries(entries) as Obstacles;
}
