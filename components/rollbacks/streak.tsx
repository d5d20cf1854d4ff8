import {
  Ban,
  CircleCheck,
  CirclePlay,
  FileText,
  History,
  OctagonAlert,
  RefreshCw,
  ScrollText,
  Undo2,
} from 'lucide-react';
import { plural } from '@/server/model/text';
import { bareKey, type Rollback } from '@/server/model/turn';
import { paths } from '../data/paths';
import type { Outputs } from '../data/trpc';
import type { Look } from '../states/looks';
import { State } from '../states/state';
import { Age } from '../ui/age';
import { Badge } from '../ui/badge';
import { plainText } from '../ui/escapes';
import { Link } from '../ui/link';
import { causeLabel, spiralExplained } from './causes';

export type Streak = Outputs['rollbacks']['streaks']['items'][number];

/** The link to a rollback in its context, such as its turn in the trace. */
export function placeOf(
  { kind, taskId, turnId, briefId, actionId }: Rollback,
  revision: number | null = null,
): string {
  if (kind === 'action') return actionId ? paths.action(actionId) : '/audit';
  if (kind === 'start_over') return paths.task(taskId ?? '');
  if (kind === 'turn') return paths.trace(taskId ?? '', turnId);
  return revision ? paths.revision(briefId ?? '', revision) : paths.brief(briefId ?? '');
}

function outcomeOf({ limitReached }: Streak, { recovered }: Rollback): Look {
  if (limitReached)
    return {
      label: 'Reached the limit',
      icon: OctagonAlert,
      tone: 'warn',
    };
  if (recovered === null) return { label: 'Trying again', icon: CirclePlay, tone: 'accent' };
  return recovered
    ? { label: 'Next turn recovered', icon: CircleCheck, tone: 'ok' }
    : { label: 'Did not recover', icon: Ban, tone: 'neutral' };
}

const icons = { turn: Undo2, brief: FileText, action: ScrollText, start_over: History };

export function StreakView({ streak }: { streak: Streak }) {
  const { rollbacks, length, spiral, sourceName } = streak;
  const [first, last] = [rollbacks[0], rollbacks.at(-1)];
  if (!first || !last) return null;
  const { kind, title, scope, cause, actor, detail, at } = last;
  const Icon = icons[kind];
  const what = {
    turn: `${length > 1 ? `${plural(length, 'turn')} in a row` : '1 turn'}${scope === 'main' ? '' : ` of ${scope}`}`,
    brief: `Brief reverted by ${actor}`,
    action: `Undone by ${actor}`,
    start_over: `Started over by ${actor}`,
  }[kind];

  return (
    <div className="flex gap-2.5">
      <Icon className={spiral ? 'mt-0.75 text-warn' : 'mt-0.75 text-faint'} />
      <div className="min-w-0 flex-1 space-y-1">
        <div className="flex flex-wrap items-center gap-x-3 md:flex-nowrap">
          <Link
            href={placeOf(first, streak.revision)}
            className="truncate font-medium first-letter:uppercase hover:underline"
          >
            {kind === 'action' ? cause : title}
          </Link>
          {spiral && (
            <Badge tone="warn" icon={RefreshCw} title={spiralExplained}>
              Spiral
            </Badge>
          )}
          <span className="mr-auto min-w-0 truncate text-faint">
            {[what, kind === 'turn' && (last.feedback ? 'told why' : 'not told why'), sourceName]
              .filter(Boolean)
              .join(' · ')}
          </span>
          {kind === 'turn' && <State look={outcomeOf(streak, last)} className="shrink-0 text-muted" />}
          <Age time={at} as="ago" className="shrink-0 text-faint md:w-26 md:text-right" />
        </div>
        {kind === 'turn' ? (
          <ol className="space-y-0.5">
            {rollbacks.map((rollback) => (
              <DiscardedTurn key={rollback.id} rollback={rollback} />
            ))}
          </ol>
        ) : kind === 'start_over' ? (
          <>
            <p className="line-clamp-2 wrap-anywhere">{plainText(last.feedback ?? '')}</p>
            <p className="wrap-anywhere text-muted">{plainText(detail)}</p>
          </>
        ) : (
          <p className="line-clamp-2 wrap-anywhere text-muted">{plainText(detail)}</p>
        )}
      </div>
    </div>
  );
}

function DiscardedTurn({ rollback }: { rollback: Rollback }) {
  const { turnNumber, detail, discarded, feedback } = rollback;
  const calls = plainText(
    discarded.map(({ tool, key }) => `${tool} ${bareKey(tool, key) ?? ''}`.trim()).join(', '),
  );
  return (
    <li className="grid grid-cols-[3.5rem_minmax(0,1fr)] gap-x-2 text-muted md:grid-cols-[3.5rem_7rem_minmax(0,1fr)]">
      <Link href={placeOf(rollback)} className="self-start whitespace-nowrap link" title="Open in the trace">
        Turn {turnNumber}
      </Link>
      <span className={rollback.falseDuplicate ? 'text-warn' : 'text-ink'}>{causeLabel(rollback)}</span>
      <div className="flex gap-x-4 max-lg:flex-col max-md:col-span-2">
        <p
          className="min-w-0 flex-1 truncate"
          title={plainText(feedback ? `The next turn was told: ${feedback}` : detail)}
        >
          {plainText(detail) || 'No detail was given.'}
        </p>
        {calls && (
          <s className="truncate text-faint lg:w-[36%]" title={`Discarded: ${calls}`}>
            {calls}
          </s>
        )}
      </div>
    </li>
  );
}
