import { setTimeout } from 'node:timers/promises';
import { execa } from 'execa';
import type { Cluster } from '../scripts/cluster';
import { startDaemon } from '../sdk/daemon';
import { judge } from './figures';
import { createTasks, type Rig, withServer } from './rig';

const [minutes, tasksPerSecond] = [10, 100];

/** Both kinds of database side by side under a steady load, with the console's pages loaded. */
export async function soak(cluster: Cluster): Promise<void> {
  const [onPostgres, embedded] = await Promise.all([
    withServer(await cluster.createDatabase(), load),
    withServer(undefined, load),
  ]);
  console.table(
    embedded.map(({ finished, residentMB, folderMB }, index) => ({
      minute: index + 1,
      'PostgreSQL, MB': onPostgres[index]?.residentMB,
      'embedded, MB': residentMB,
      'embedded, tasks': finished,
      'its folder, MB': folderMB,
    })),
  );
  const peak = (samples: typeof embedded) => Math.max(...samples.map(({ residentMB }) => residentMB));
  judge('Memory on PostgreSQL, in MB', peak(onPostgres), 'at most', 400);
  judge('Memory embedded, in MB', peak(embedded), 'at most', 750);
}

async function load(rig: Rig) {
  let finished = 0;
  const daemon = startDaemon({
    name: 'steady',
    queues: ['bench'],
    concurrency: 100,
    client: rig.client,
    run: () => ++finished,
    onNotice() {},
  });
  await fetch(`${rig.url}/sign-in`);
  const samples = [];
  const began = performance.now();
  for (let second = 1; second <= 60 * minutes; second++) {
    await createTasks(rig, tasksPerSecond);
    await rig.query('findings.list');
    await setTimeout(began + 1000 * second - performance.now());
    if (second % 60 > 0) continue;
    const folderMB = parseInt((await execa({ reject: false })`du -sm ${rig.dataDir}`).stdout);
    samples.push({ finished, residentMB: await rig.residentMB(), folderMB });
  }
  await daemon.stop();
  return samples;
}
