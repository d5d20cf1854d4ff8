import { expect } from 'vitest';
import { Client } from '../../sdk/client';
import { startDaemon } from '../../sdk/daemon';

/**
 * Producers and daemons on the SDK, which go on through any outage and note what the server acknowledged.
 * `finish` lets the work run out, and checks the server against those notes.
 */
export function startLoad({ url, token }, taskFields = {}) {
  const client = new Client({ url, token, retryForMs: Infinity });
  const [created, accepted] = [[], new Map()];
  let producing = true;

  const producers = [1, 2].map(async () => {
    while (producing)
      created.push((await client.tasks.create({ title: 'Load', queue: 'load', ...taskFields })).id);
  });
  const daemons = ['first', 'second'].map((name) =>
    startDaemon({
      name,
      queues: ['load'],
      concurrency: 8,
      client,
      run: (attempt) => attempt.id,
      onEnd: (attempt, { outcome }) => outcome === 'completed' && accepted.set(attempt.task.id, attempt.id),
      onNotice() {},
    }),
  );

  return {
    /** Resolves once this many more results have been accepted. */
    async progress(count = 20) {
      const target = accepted.size + count;
      await expect.poll(() => accepted.size, { timeout: 60_000 }).toBeGreaterThanOrEqual(target);
    },
    async finish() {
      producing = false;
      await Promise.all(producers);
      await expect.poll(() => accepted.size, { timeout: 100_000 }).toBe(created.length);
      await Promise.all(daemons.map((daemon) => daemon.stop()));

      const stored = new Map();
      for await (const task of client.tasks.list({ queue: 'load', limit: 500 })) {
        stored.set(task.id, task.result);
        if (task.attemptCount === 1) continue;
        const outcomes = (await client.tasks.get(task.id)).attempts.map(({ outcome }) => outcome);
        // A claim whose answer was lost for good comes back as undelivered. Nothing else may cost an attempt.
        expect(outcomes.filter((outcome) => outcome !== 'undelivered')).toEqual(['completed']);
      }
      expect([...stored.keys()]).toEqual(created.toSorted());
      expect(stored).toEqual(accepted);
      return created.length;
    },
  };
}
