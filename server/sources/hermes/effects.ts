import type { Card } from './cards';
import { isInHeldLane } from './lanes';
import type { Recipe } from './recipes';
import { lastFailureOf } from './state';
import { field } from './values';

/**
 * Whether the commands did what they were for, and what else the operator must know. The dispatcher may change
 * the task again at once, so a new event counts as proof as well as the state.
 */
export function effectOf({ move, steps }: Pick<Recipe, 'move' | 'steps'>, before: Card, after: Card) {
  const known = new Set(before.events.map(({ key }) => key));
  const gained = (kind: string) =>
    after.events.findLast((event) => event.kind === kind && !known.has(event.key));
  const { status, assignee } = after.row;
  const lastVerb = steps.at(-1)?.[0];

  const reclaim = gained('reclaimed')?.payload;
  const spared = before.row.status === 'running' && field(reclaim, 'terminated') === 'false';
  const pid = field(reclaim, 'prev_pid');
  const result = (worked: unknown, remark?: string) => ({
    worked: Boolean(worked),
    remark:
      remark ??
      (spared
        ? `Its worker${pid ? `, process ${pid},` : ''} was not killed. See that it has ended on ${field(reclaim, 'prev_lock')?.replace(/:\d+$/, '') ?? 'its host'}.`
        : undefined),
  });

  switch (move) {
    case 'unblock':
      return result(
        !isInHeldLane(after) && (gained('unblocked') || status !== before.row.status || isInHeldLane(before)),
      );
    case 'clear guard':
      return result(!isInHeldLane(after) && lastFailureOf(after) === null);
    case 'hold': {
      const started = gained('reclaimed') ? undefined : field(gained('spawned')?.payload, 'pid');
      const remark = started
        ? `A worker started at that moment, and still runs as process ${started}.`
        : undefined;
      const inLaneOnly = steps.length === 1 && lastVerb === 'reassign';
      return result(
        inLaneOnly ? isInHeldLane(after) && status !== 'running' : status === 'scheduled',
        remark,
      );
    }
    case 'reassign':
      return result((assignee ?? 'none').toLowerCase() === steps[0]?.[2]?.toLowerCase());
    case 'reclaim':
      return result(gained('reclaimed') ?? (status !== 'running' && after.row.claim_lock === null));
    case 'dispatch': {
      if (gained('spawn_failed') ?? gained('gave_up'))
        return result(false, `Its worker could not be started: ${lastFailureOf(after)}.`);
      if (gained('spawned') ?? gained('claimed')) return result(true);
      const guard = field(gained('respawn_guarded')?.payload, 'reason');
      const why = guard
        ? `The dispatcher refused it (${guard}).`
        : 'No place was free under its caps, the host is short of memory, or another tick was under way.';
      return result(false, `The tick did not start it. ${why}`);
    }
  }
}
