import { setTimeout } from 'node:timers/promises';
import { type Subject, subjects } from '../model/subjects';
import { procedure } from './procedures';

/** However busy the fleet, a console hears from us no more often than this. */
const coalesceMs = 400;
const idleMs = 5000;

/** Tells a console what to reload, and the database's time. With nothing changed it still ticks. */
export const changes = procedure.subscription(async function* ({ ctx: { hints, clock, signal } }) {
  const watch = hints.watch(subjects.map((subject) => `changed:${subject}` as const));
  try {
    let changed: Subject[] = [];
    while (!signal.aborted) {
      yield { changed, now: clock.now().toISOString() };
      await setTimeout(coalesceMs);
      const heard = await watch.wait(idleMs, signal);
      changed = subjects.filter((subject) => heard.includes(`changed:${subject}`));
    }
  } finally {
    watch.close();
  }
});
