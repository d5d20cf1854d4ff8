import type { Cluster } from '../scripts/cluster';
import { judge, median } from './figures';
import { jobsPerSecond } from './graphile';
import { startServer, tasksPerSecond } from './rig';

const [count, rounds] = [20_000, 3];

/** The four take turns, so that a change in the machine's load falls on all alike. */
export async function throughput(cluster: Cluster): Promise<void> {
  const [onPostgres, embedded] = [await startServer(await cluster.createDatabase()), await startServer()];
  const theirs = await cluster.createDatabase();
  const contenders = {
    postgresql: () => tasksPerSecond(onPostgres, count),
    embedded: () => tasksPerSecond(embedded, count),
    graphile: () => jobsPerSecond(theirs, 'default', count),
    graphileBatched: () => jobsPerSecond(theirs, 'batched', count),
  };
  const rates: Record<string, number[]> = {};
  for (let round = 0; round < rounds; round++)
    for (const [name, measure] of Object.entries(contenders)) (rates[name] ??= []).push(await measure());
  await Promise.all([onPostgres.stop(), embedded.stop()]);

  const rate = (name: keyof typeof contenders) => median(rates[name] ?? []);
  console.log(`No-op tasks finished a second, in ${rounds} rounds of ${count}:`);
  console.table(rates);
  judge("PostgreSQL against graphile-worker's default", rate('postgresql') / rate('graphile'), 'at least', 1);
  judge('Embedded against PostgreSQL', rate('embedded') / rate('postgresql'), 'at least', 0.5);
}
