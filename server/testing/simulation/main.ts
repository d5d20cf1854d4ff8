// npm run simulate -- [--seed N] [--steps N] [--lanes N]
// Runs on TEST_DATABASE_URL, or else on PGlite in memory. One lane repeats exactly; several race.
import { parseArgs } from 'node:util';
import { createServices } from '../../main';
import { createLog } from '../../platform/log';
import { readSettings } from '../../platform/settings';
import { emptyDatabase } from '../database';
import setup from '../global-setup';
import { runEpisode } from './episode';
import { createWorld } from './world';

const episodeSteps = 250;

const option = (value) => ({ type: 'string', default: String(value) });
const { values } = parseArgs({
  options: { seed: option(Date.now() % 1e9), steps: option(5000), lanes: option(1) },
});
const [firstSeed, steps, lanes] = [values.seed, values.steps, values.lanes].map(Number);

const log = createLog('error');
const settings = readSettings({ SIGNALBOX_ADMIN_TOKEN: 'simulated', SIGNALBOX_QUEUE_FAILURE_LIMIT: '3' });
const dropDatabases = setup();

let done = 0;
for (let seed = firstSeed; done < steps && !process.exitCode; seed++) {
  const world = createWorld(await createServices(settings, await emptyDatabase(log), log), seed);
  // The back-off's jitter is part of what a seed has to repeat.
  Math.random = world.random;
  try {
    await runEpisode(world, episodeSteps, lanes);
    done += episodeSteps;
    if (done % 10_000 === 0 && done < steps) console.log(`${done} steps`);
  } catch (error) {
    console.error(`${world.log.join('\n')}\n\n`, error);
    console.error(
      `\nSeed ${seed} failed. To repeat it: npm run simulate -- --seed ${seed} --steps ${episodeSteps} --lanes ${lanes}`,
    );
    process.exitCode = 1;
  }
}
if (!process.exitCode) console.log(`${done} steps from seed ${firstSeed} kept every promise.`);
await dropDatabases();
process.exit();
