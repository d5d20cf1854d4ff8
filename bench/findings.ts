import type { Cluster } from '../scripts/cluster';
import { judge, median, round, timeMs } from './figures';
import { createTasks, frozen, type Rig, withServer } from './rig';

const [few, many] = [2000, 20_000];
const rounds = 41;

/** Kinds of healthy open work, each as the fields of its tasks. `first` is a task that is running. */
const kinds: Record<string, (firstId: string) => object> = {
  'scheduled for tomorrow': () => ({ notBefore: new Date(Date.now() + 86_400_000).toISOString() }),
  'queued behind a busy daemon': () => ({}),
  'waiting for a running task': (firstId) => ({ dependsOn: [firstId] }),
};

/** Two servers run side by side and are asked in turn, so that the machine's load falls on both alike. */
export async function findings(cluster: Cluster): Promise<void> {
  for (const [kind, fieldsOf] of Object.entries(kinds)) {
    const withTasks = async <Result>(count: number, work: (rig: Rig) => Promise<Result>) =>
      withServer(
        await cluster.createDatabase(),
        async (rig) => {
          await createTasks(rig, count, fieldsOf(await startOne(rig)));
          return work(rig);
        },
        frozen,
      );
    const [fewMs, manyMs] = await withTasks(few, (small) =>
      withTasks(many, (large) => compare(small, large)),
    );
    console.log(`Tasks ${kind}: ${round(fewMs)} ms with ${few}, ${round(manyMs)} ms with ${many}`);
    judge('Ten times the tasks', manyMs / fewMs, 'at most', 2);
  }
}

async function startOne(rig: Rig): Promise<string> {
  const [id = ''] = await createTasks(rig, 1, { leaseMs: 3_600_000 });
  const daemon = await rig.client.daemons.register({ name: 'busy', queues: ['bench'] });
  await rig.client.daemons.poll(daemon.id, {});
  return id;
}

async function compare(small: Rig, large: Rig): Promise<[number, number]> {
  const ask = ({ client }: Rig) =>
    timeMs(async () => {
      const { total } = await client.findings.list();
      if (total > 0) throw new Error(`Healthy work raised ${total} findings`);
    });
  const [smallMs, largeMs]: [number[], number[]] = [[], []];
  while (smallMs.length < rounds) {
    smallMs.push(await ask(small));
    largeMs.push(await ask(large));
  }
  return [median(smallMs), median(largeMs)];
}
