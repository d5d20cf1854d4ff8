import { type Subject, subjects } from '../../model/subjects';
import { procedure } from './procedures';

const idleMs = 5000;

/** Streams what a console should reload, with the database's time. When nothing changes it still sends the time. */
export const changes = procedure.subscription(async function* ({ ctx }) {
  const { hints, clock, signal, pace } = ctx;
  pace.consoles++;
  const watch = hints.watch(subjects.map((subject) => `changed:${subject}` as const));
  try {
    let changed: Subject[] = [];
    while (!signal.aborted) {
      yield { changed, now: clock.now().toISOString() };
      await pace.rest(signal);
      const heard = await watch.wait(idleMs, signal);
      changed = subjects.filter((subject) => heard.includes(`changed:${subject}`));
    }
  } finally {
    pace.consoles--;
    watch.close();
  }
});
