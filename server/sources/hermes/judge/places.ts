import { plural } from '../../../model/text';
import { groupBy } from '../../../platform/group';
import { noLoad, sumLoads } from '../load';
import type { Task, JudgementBuilder } from './judgement-builder';

/** Unless it is set, Hermes takes the host's cap from its memory, and makes it at least this. */
const leastDerivedCap = 2;

/** A cap that keeps a task from starting. */
export interface Full {
  setting: 'max_in_progress' | 'max_spawn' | 'max_in_progress_per_profile';
  /** Undefined where we do not know it, and the workers that run only may be the reason. */
  cap: number | undefined;
  used: number;
  sentence: string;
}

/** The host's places for workers, counted as the dispatcher counts them. */
export function placesOf({ work, board, ageMs }: JudgementBuilder) {
  const { config, dispatcher, load = noLoad, otherBoards = noLoad } = board;
  // A tick would take back an expired claim first, so that holds no place against a dispatcher that runs.
  const here = work.tasks.filter((task) => task.attempt && !task.leaseExpired);
  const elsewhere = otherBoards.claims.filter((at) => ageMs(at) <= 1.5 * (dispatcher?.tickMs ?? 0)).length;
  const ofProfile = groupBy(here, ({ queue }) => queue);
  const reviewWaits = work.tasks.some(
    ({ state, externalStatus, queue }) =>
      state === 'ready' && externalStatus === 'review' && dispatcher?.queues.includes(queue),
  );

  function whyFull({ queue, externalStatus }: Task): Full | undefined {
    const reserved = reviewWaits && externalStatus !== 'review' ? 1 : 0;
    const full = (setting: Full['setting'], cap: number | undefined, used: number, where: string): Full => ({
      setting,
      cap,
      used,
      sentence: `${plural(used, 'worker runs', 'workers run')} ${where}, and kanban.${setting} is ${cap ?? 'not known'}${cap && used < cap ? ', with one place kept for a review' : ''}`,
    });
    const { max_in_progress: host, max_spawn: own, max_in_progress_per_profile: profile } = config ?? {};
    const [all, same] = [here.length + elsewhere, ofProfile.get(queue)?.length ?? 0];
    const onHost = elsewhere > 0 ? `on the host, ${elsewhere} of them for other boards` : 'on the host';

    if (host && all + reserved >= host) return full('max_in_progress', host, all, onHost);
    if (own && here.length + reserved >= own) return full('max_spawn', own, here.length, 'on this board');
    if (profile && same >= profile) return full('max_in_progress_per_profile', profile, same, `as ${queue}`);
    // A dispatcher that is run from a timer can be given any cap on its command line.
    const least = config?.dispatch_in_gateway ? leastDerivedCap : 1;
    const mayBeFull = (!host || !config?.dispatch_in_gateway) && all > 0 && all + reserved >= least;
    return mayBeFull ? full('max_in_progress', undefined, all, onHost) : undefined;
  }

  return {
    whyFull,
    here,
    ...sumLoads([load, otherBoards]),
  };
}
