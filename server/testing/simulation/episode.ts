import assert from 'node:assert/strict';
import { noteUptime } from '../../engine/sweep/liveness';
import { daemonSteps, register } from './daemon-steps';
import { createTask, operatorSteps } from './operator-steps';
import { checkPromises } from './promises';
import { advance, sweep, timeSteps } from './time-steps';
import { names, queues } from './world';

const steps = [...daemonSteps, ...operatorSteps, ...timeSteps];
const totalWeight = steps.reduce((sum, [weight]) => sum + weight, 0);

export function takeStep(world) {
  let left = world.random() * totalWeight;
  return steps.find(([weight]) => (left -= weight) < 0)[1](world);
}

export async function beginEpisode(world) {
  await noteUptime(world.services);
  for (const name of names) await register(world, name);
  await createTask(world);
}

/** A storm of faults, with the promises checked after each step, and then a calm. Several lanes race. */
export async function runEpisode(world, stepCount, lanes) {
  await beginEpisode(world);

  world.racing = lanes > 1;
  let left = stepCount;
  const lane = async () => {
    while (left-- > 0) {
      await takeStep(world);
      await checkPromises(world);
    }
  };
  await Promise.all(Array.from({ length: lanes }, lane));
  world.racing = false;
  await calm(world);
}

/** Healthy daemons do all that they are given. What is left must stand in a finding, or be parked on purpose. */
async function calm(world) {
  const daemons = [];
  for (const name of names) daemons.push(await register(world, name, queues));
  for (let quietRounds = 0; quietRounds < 3;) {
    await advance(world, 31 * 60_000);
    for (const { id } of daemons) await world.ask('daemon', 'POST /daemons/:id/heartbeat', { id });
    await sweep(world);
    const before = world.accepted.size;
    for (const daemon of daemons) await work(world, daemon);
    quietRounds = world.accepted.size === before ? quietRounds + 1 : 0;
    await checkPromises(world);
  }

  const { db } = world.services;
  const left = await db.task.findMany({
    where: { state: { notIn: ['done', 'cancelled'] } },
    select: { id: true },
  });
  for (const { id } of left) {
    const { verdict, summary, finding } = await world.ask('operator', 'GET /tasks/:id/why', { id });
    assert(finding || verdict === 'parked', `${id} has not finished, and stands in no finding: ${summary}`);
  }
  assert.equal(
    await db.signal.count({ where: { endedAt: null, stale: false, kind: { not: 'poke' } } }),
    0,
    'A signal is neither ended nor stale',
  );
}

async function work(world, { id }) {
  for (;;) {
    const { claims, signals } = await world.ask('daemon', 'POST /daemons/:id/poll', { id, maxTasks: 100 });
    if (claims.length + signals.length === 0) return;
    for (const signal of signals)
      await world.ask('daemon', 'POST /signals/:id/ack', { id: signal.id, daemonId: id });
    const items = claims.map(({ attemptId }) => ({ attemptId, outcome: 'completed', result: attemptId }));
    await world.ask('daemon', 'POST /attempts/settle', { items });
    for (const { attemptId } of items) world.accepted.set(attemptId, attemptId);
  }
}
