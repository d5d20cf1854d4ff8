import assert from 'node:assert/strict';
import { noteUptime } from '../../engine/sweep/liveness';
import { neverStaleMs } from '../../model/signal';

export async function advance(world, ms) {
  world.pass(ms);
  await world.services.db.$executeRaw`UPDATE liveness SET "aliveAt" = ${new Date(world.now())}::timestamptz`;
}

export async function sweep(world) {
  const began = new Date(world.now());
  assert.equal((await world.ask('sweep', 'POST /sweeps')).error, null);
  const [{ count }] = await world.services.db.$queryRaw`
    SELECT count(*)::int FROM signal
    WHERE "endedAt" IS NULL AND NOT stale AND "staleAfterMs" <> ${neverStaleMs} AND "staleAt" < ${began}::timestamptz`;
  // With several lanes, an undo may bring back an overdue signal behind the sweep's back.
  if (!world.racing) assert.equal(count, 0, 'A sweep left an overdue signal unflagged');
}

async function outage(world) {
  world.pass(world.pick([60_000, 600_000]));
  await noteUptime(world.services);
}

export const timeSteps = [
  [6, (world) => advance(world, world.pick([500, 2000, 10_000, 40_000]))],
  [3, sweep],
  [0.2, outage],
];
