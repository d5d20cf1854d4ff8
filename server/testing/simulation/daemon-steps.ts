import assert from 'node:assert/strict';
import { names, queues } from './world';

const late = ['lease_lost'];

export async function register(
  world,
  name = world.pick(names),
  served = world.pick([queues, [world.pick(queues)]]),
) {
  const { id } = await world.askKeyed('daemon', 'POST /daemons', { name, queues: served, host: 'host' });
  const daemon = { id, claims: [], inbox: [] };
  world.daemons.push(daemon);
  return daemon;
}

/** Replaced and stopped generations go on calling, as a stalled process would. */
const someDaemon = (world) => world.pick(world.daemons.slice(-5));

function withClaim(step) {
  return (world) => {
    const daemon = world.pick(world.daemons.filter(({ claims }) => claims.length > 0));
    return daemon ? step(world, world.pick(daemon.claims), daemon) : poll(world);
  };
}

async function poll(world) {
  const daemon = someDaemon(world);
  const answer = await world.askKeyed('daemon', 'POST /daemons/:id/poll', {
    id: daemon.id,
    maxTasks: world.pick([0, 1, 1, 3]),
  });
  assert(
    answer.state === 'active' || answer.claims.length === 0,
    `A daemon that is ${answer.state} got work`,
  );
  if (world.chance(0.05)) return;
  daemon.claims.push(...answer.claims.map((claim) => ({ ...claim, committed: new Set(), turn: null })));
  daemon.inbox.push(...answer.signals, ...answer.claims.flatMap(({ signals }) => signals));
}

async function heartbeat(world) {
  const daemon = someDaemon(world);
  const attemptIds = daemon.claims.map(({ attemptId }) => attemptId);
  const { abort } = await world.ask('daemon', 'POST /daemons/:id/heartbeat', { id: daemon.id, attemptIds });
  // One that ignores the order will report late.
  if (world.chance(0.7)) daemon.claims = daemon.claims.filter(({ attemptId }) => !abort.includes(attemptId));
}

const endings = [
  ['complete', (_, { attemptId }) => ({ result: attemptId })],
  ['complete', (_, { attemptId }) => ({ result: attemptId })],
  ['complete', (_, { attemptId }) => ({ result: attemptId })],
  ['fail', (world) => ({ error: world.pick(['401 bad key', '401 bad key', 'Out of memory']) })],
  ['fail', () => ({ error: '401 bad key' })],
  ['release', (world) => ({ retryAfterMs: world.pick([0, 5000]) })],
  ['block', () => ({ reason: 'Which year?' })],
  [
    'wait',
    (world) => ({
      ...(world.signals.length > 0 && world.chance(0.5)
        ? { signalId: world.recent(world.signals) }
        : { kind: 'go' }),
      timeoutMs: world.pick([undefined, 60_000]),
    }),
  ],
];

async function end(world, claim, daemon) {
  const [call, bodyOf] = world.pick(endings);
  // One that forgets that it has reported will report again, perhaps otherwise.
  if (world.chance(0.9)) daemon.claims = daemon.claims.filter((held) => held !== claim);
  const task = await world.ask(
    'daemon',
    `POST /attempts/:id/${call}`,
    { id: claim.attemptId, ...bodyOf(world, claim) },
    late,
  );
  if (task && call === 'complete') world.accepted.set(claim.attemptId, claim.attemptId);
}

async function settle(world, _, daemon) {
  const items = daemon.claims
    .splice(0)
    .map(({ attemptId }) =>
      world.chance(0.7)
        ? { attemptId, outcome: 'completed', result: attemptId }
        : { attemptId, outcome: 'failed', error: '401 bad key' },
    );
  const answer = await world.ask('daemon', 'POST /attempts/settle', { items });
  for (const [index, { attemptId, ok }] of answer.items.entries())
    if (ok && items[index].outcome === 'completed') world.accepted.set(attemptId, attemptId);
}

/** Several in a row, as an agent takes them, so that a discarded turn's key is soon tried again. */
async function turns(world, claim) {
  if (claim.busy) return;
  claim.busy = true;
  for (let left = world.pick([1, 2, 3]); left > 0; left--) await turn(world, claim);
  claim.busy = false;
}

/** A whole turn, judged against the keys that this attempt knows it has committed. */
async function turn(world, claim) {
  const begun = await world.ask('daemon', 'POST /attempts/:id/turns', { id: claim.attemptId }, late);
  const key = world.pick(['a', 'b']);
  const ended = [...late, 'conflict'];
  const staged =
    begun &&
    (await world.ask('daemon', 'POST /turns/:id/calls', { id: begun.id, tool: 'search', key }, ended));
  if (staged) {
    assert.equal(
      staged.duplicate,
      claim.committed.has(key),
      'A key counts if, and only if, its turn committed',
    );
    if (world.chance(0.6))
      await world.ask(
        'daemon',
        'POST /turns/:id/rollback',
        { id: begun.id, cause: 'tool_error', detail: 'No' },
        ended,
      );
    else if (
      world.chance(0.8) &&
      (await world.ask('daemon', 'POST /turns/:id/commit', { id: begun.id }, ended))
    )
      claim.committed.add(key);
  }
}

async function acknowledge(world) {
  const daemon = world.pick(world.daemons.filter(({ inbox }) => inbox.length > 0));
  if (!daemon) return poll(world);
  await world.ask('daemon', 'POST /signals/:id/ack', { id: daemon.inbox.shift().id, daemonId: daemon.id }, [
    'conflict',
  ]);
}

/** It falls silent with what it holds, and reports on that much later. */
function stall(world, claim, daemon) {
  daemon.claims = daemon.claims.filter((held) => held !== claim);
  world.stalled.push(claim);
}

const reportLate = (world) =>
  world.stalled.length > 2 ? end(world, world.stalled.shift(), { claims: [] }) : poll(world);

const crash = (world) => void Object.assign(someDaemon(world), { claims: [], inbox: [] });
const stop = (world) => world.ask('daemon', 'POST /daemons/:id/stop', { id: someDaemon(world).id });

export const daemonSteps = [
  [14, poll],
  [6, heartbeat],
  [8, withClaim(end)],
  [5, withClaim(stall)],
  [2, reportLate],
  [1, withClaim(settle)],
  [2, withClaim(turns)],
  [5, acknowledge],
  [2.5, (world) => register(world)],
  [1, crash],
  [0.5, stop],
];
