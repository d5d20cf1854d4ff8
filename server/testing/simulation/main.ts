// npm run simulate -- [--seed N] [--steps N] [--lanes N] [--fleets N]
// Runs on TEST_DATABASE_URL, or else on PGlite in memory. One lane repeats exactly; several race.
import { parseArgs } from 'node:util';
import { createServices } from '../../main';
import { createLog } from '../../platform/log';
import { readSettings } from '../../platform/settings';
import { emptyDatabase } from '../database';
import setup from '../global-setup';
import { runEpisode } from './episode';
import { ailments, runAilingFleet, runHealthyFleet } from './fleet-episode';
import { createWorld } from './world';

const episodeSteps = 250;

const option = (value) => ({ type: 'string', default: String(value) });
const { values } = parseArgs({
  options: { seed: option(Date.now() % 1e9), steps: option(5000), lanes: option(1), fleets: option(0) },
});
const [firstSeed, steps, lanes, fleets] = [values.seed, values.steps, values.lanes, values.fleets].map(
  Number,
);

const log = createLog('error');
const dropDatabases = setup();

/** Runs one episode on an empty database. `repeat` gives the arguments that run it again. */
async function run(seed, environment, episode, repeat) {
  const settings = readSettings({ SIGNALBOX_ADMIN_TOKEN: 'simulated', ...environment });
  const world = createWorld(await createServices(settings, await emptyDatabase(log), log), seed);
  // The back-off's jitter is part of what a seed has to repeat.
  Math.random = world.random;
  try {
    await episode(world);
  } catch (error) {
    console.error(`${world.log.join('\n')}\n\n`, error);
    console.error(`\nSeed ${seed} failed. To repeat it: npm run simulate -- --seed ${seed} ${repeat}`);
    process.exitCode = 1;
  }
}

let done = 0;
for (let seed = firstSeed; done < steps && !process.exitCode; seed++) {
  const storm = (world) => runEpisode(world, episodeSteps, lanes);
  await run(seed, { SIGNALBOX_QUEUE_FAILURE_LIMIT: '3' }, storm, `--steps ${episodeSteps} --lanes ${lanes}`);
  done += episodeSteps;
  if (done % 10_000 === 0 && done < steps) console.log(`${done} steps`);
}
if (steps > 0 && !process.exitCode) console.log(`${done} steps from seed ${firstSeed} kept every promise.`);

// The seed chooses the kind of fleet, so that a run of seeds takes each kind in turn.
const kinds = [runHealthyFleet, ...ailments.map((ailment) => (world) => runAilingFleet(world, ailment))];
for (let seed = firstSeed; seed < firstSeed + fleets; seed++)
  await run(seed, {}, kinds[seed % kinds.length], '--steps 0 --fleets 1');
if (fleets > 0 && !process.exitCode)
  console.log(`${fleets} fleets from seed ${firstSeed} were diagnosed rightly.`);

await dropDatabases();
process.exit();
