import type { Outputs } from '../data/trpc';
import { attemptLook, type Look, looks } from '../states/looks';
import { plainText } from '../ui/escapes';

export type Generation = Outputs['daemons']['generations']['items'][number];

interface GenerationEnd {
  look: Look;
  why: string;
  at: string;
}

/** How and why a generation ended. Undefined while it lives. */
export function endOf(daemon: Generation): GenerationEnd | undefined {
  const {
    generation,
    stoppedAt,
    supersededAt,
    lostAt,
    lastSeenAt,
    drainAtStop: drain,
    lastAttempt,
    origin,
  } = daemon;
  const successor = `#${generation + 1}`;
  // A mirrored worker lives for one attempt, so that attempt's end is its own.
  if (origin && stoppedAt && lastAttempt?.outcome)
    return {
      look: attemptLook(lastAttempt.outcome),
      why: plainText(lastAttempt.error ?? lastAttempt.title),
      at: stoppedAt,
    };
  if (stoppedAt) {
    const replaced = supersededAt && supersededAt < stoppedAt;
    const drained =
      drain &&
      `${drain.restart ? 'Drained for a restart' : 'Stopped during a drain'}: ${plainText(drain.reason)}`;
    return {
      look: looks.daemon.stopped,
      why: drained ?? (replaced ? `Handed over to ${successor}` : 'It said goodbye'),
      at: stoppedAt,
    };
  }
  if (lostAt && !supersededAt)
    return { look: looks.daemon.lost, why: 'It went silent, and has no successor', at: lastSeenAt };
  if (lostAt)
    return {
      look: { ...looks.daemon.lost, tone: 'warn' },
      why: `It went silent, and ${successor} took over`,
      at: lastSeenAt,
    };
  if (supersededAt) {
    const heard = daemon.holding > 0 ? 'It is finishing what it holds' : 'It has not said goodbye yet';
    const why = lastSeenAt > supersededAt ? heard : 'It has not been heard from since';
    return {
      look: looks.daemon.superseded,
      why: origin ? `${successor} took over` : `${successor} took over. ${why}`,
      at: supersededAt,
    };
  }
}

/** Whether the next generation of its name starts drained. */
export const passesOnDrain = ({ drain }: Pick<Generation, 'drain'>) => drain !== null && !drain.restart;

export const generationLook = (daemon: Generation) => endOf(daemon)?.look ?? looks.daemon[daemon.state];
