import { actionRules, type ActionType } from '@/server/model/action';
import type { Adjustment } from '@/server/model/adjustables';
import type { BriefSummary } from '@/server/model/brief';
import type { Daemon } from '@/server/model/daemon';
import { isOpen, type Signal } from '@/server/model/signal';
import type { UnavailableActions, Source } from '@/server/model/source';
import type { MemberKind } from '@/server/model/target-kind';
import type { Task } from '@/server/model/task';
import { looks } from '../states/looks';

/** Something that an action can be applied to. `whyNot` only spares a pointless dialog: the server still decides. */
export interface Target {
  kind: MemberKind;
  id: string;
  /** As a dialog's title names it. */
  name: string;
  whyNot: (type: ActionType) => string | undefined;
  /** It is blocked on a question, so the reason for unblocking it is the answer. */
  asks?: boolean;
  settings?: Adjustment;
  /** The source that it mirrors. */
  sourceId?: string | undefined;
  obstacles?: UnavailableActions | null;
}

const mirrored = (id: string) => `This is a read-only copy of ${id} from another system. Act on it there.`;

type TaskFields = Pick<Task, 'id' | 'title' | 'state' | 'block' | 'origin'> &
  Pick<Target, 'obstacles'> &
  Adjustment & { failedForGood?: boolean; unfinishedDescendants?: number };

export function taskTarget({
  id,
  title,
  state,
  block,
  origin,
  obstacles,
  failedForGood,
  unfinishedDescendants,
  ...settings
}: TaskFields): Target {
  return {
    kind: 'task',
    id,
    name: `“${title}”`,
    asks: block?.cause === 'question',
    sourceId: origin?.sourceId,
    obstacles,
    settings,
    whyNot(type) {
      const states = actionRules[type].taskStates;
      if (origin) return obstacles ? obstacles[type]?.why : mirrored(origin.id);
      if ((type === 'cancel' && unfinishedDescendants) || (type === 'complete' && failedForGood))
        return undefined;
      if (states.includes(state)) return undefined;
      return `It is ${state}, and this is for a task that is ${states.length > 2 ? 'unfinished' : states.join(' or ')}.`;
    },
  };
}

export function signalTarget(signal: Pick<Signal, 'id' | 'kind' | 'state' | 'to' | 'sourceId'>): Target {
  return {
    kind: 'signal',
    id: signal.id,
    name: `the signal “${signal.kind}”`,
    whyNot() {
      if (signal.sourceId) return mirrored('a signal');
      if (!isOpen(signal)) return `It has ended: ${looks.signal[signal.state].label.toLowerCase()}.`;
      return 'people' in signal.to ? 'It is a question for people. Open it to answer.' : undefined;
    },
  };
}

export function daemonTarget(
  {
    id,
    name,
    state,
    drain,
    sickIn,
    origin,
  }: Pick<Daemon, 'id' | 'name' | 'state' | 'drain' | 'sickIn' | 'origin'>,
  sources: Source[],
): Target {
  const isReadOnly =
    origin && !sources.some(({ id, targets }) => id === origin.sourceId && targets.includes('daemon'));
  return {
    kind: 'daemon',
    id,
    name,
    sourceId: origin?.sourceId,
    whyNot(type) {
      if (isReadOnly && type === 'drain')
        return 'It belongs to a system that has no drain. Hold its tasks instead.';
      if (isReadOnly) return mirrored(name);
      if (type === 'retarget') return undefined;
      if (state === 'superseded') return 'A newer generation has taken over.';
      if (type === 'resume' && state === 'stopped' && drain?.restart) return 'It has exited for its restart.';
      if (type === 'resume') return drain || sickIn.length > 0 ? undefined : 'It is not being drained.';
      return state === 'stopped' ? 'It has stopped.' : undefined;
    },
  };
}

export function briefTarget({ id, title, origin, maxCostUsd, maxTokens }: BriefSummary): Target {
  return {
    kind: 'brief',
    id,
    name: `“${title}”`,
    settings: { maxCostUsd, maxTokens },
    whyNot: () => (origin ? mirrored(origin.id) : undefined),
  };
}

export function queueTarget(name: string, paused: boolean, settings?: Adjustment): Target {
  return {
    kind: 'queue',
    id: name,
    name: `queue ${name}`,
    settings,
    // A second pause changes when the first ends.
    whyNot: (type) => (type === 'resume' && !paused ? 'It is not paused.' : undefined),
  };
}
