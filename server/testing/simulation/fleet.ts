// Daemons that behave as real ones do, tick by tick, on tasks whose payload names one of the scripts below.
import { noteUptime } from '../../engine/sweep/liveness';
import { advance, sweep } from './time-steps';

export const tickMs = 4 * 60_000;
const capacity = 2;
/** How many tasks that take no time a daemon gets through in a tick. */
const roundsPerTick = 6;
const late = ['lease_lost'];

const isFirst = ({ task }) => task.attemptCount === 1;
const done = (claim) => ['complete', { result: claim.attemptId }];

/** What an attempt does when its time is up. Each gives the call that ends it, and that call's body. */
const scripts = {
  plain: done,
  flaky: (claim) =>
    isFirst(claim) ? ['fail', { error: `Connection reset by ${claim.task.title}` }] : done(claim),
  broken: (claim, fleet) => (fleet.isMended ? done(claim) : ['fail', { error: 'TypeError: x is undefined' }]),

  async parent(claim, fleet) {
    if (!isFirst(claim)) return done(claim);
    for (const { dependent, ...child } of claim.task.payload.children)
      await fleet.add(
        { ...child, tells: claim.task.id },
        { dependsOn: dependent ? [claim.task.id] : [] },
        claim,
      );
    return ['wait', { kind: 'done' }];
  },

  /** Signals the task with this title, and waits for the acknowledgement. */
  async asks(claim, { world }) {
    if (!isFirst(claim)) return done(claim);
    const { id: taskId } = await world.services.db.task.findFirst({
      where: { title: claim.task.payload.whom },
    });
    return [
      'wait',
      { signalId: (await world.ask('daemon', 'POST /signals', { kind: 'ask', to: { taskId } })).id },
    ];
  },

  /** Spawns its like, `left` more times. */
  async chain(claim, fleet) {
    const { left, result = left } = claim.task.payload;
    if (left > 0)
      await fleet.add({ ...claim.task.payload, left: left - 1 }, { title: claim.task.title }, claim);
    return ['complete', { result }];
  },
};

export async function startFleet(world) {
  await noteUptime(world.services);
  const members = ['ash', 'birch', 'cedar', 'dogwood'].map((name, index) => ({
    name,
    host: `${name}-host`,
    version: index < 2 ? '1.0' : '1.1',
    jobs: [],
    /** The error with which it fails every task. */
    fault: null,
    /** It sends heartbeats and no longer polls, until it is restarted. */
    isDeaf: false,
  }));
  let created = 0;

  const fleet = {
    world,
    members,
    /** A person has fixed what the errors named. */
    isMended: false,
    add: ({ script = 'plain', ticks = 1, ...payload } = {}, fields = {}, actor = 'operator') =>
      world.ask(actor, 'POST /tasks', {
        title: `Task ${++created}`,
        queue: 'work',
        leaseMs: 3 * tickMs,
        payload: { script, ticks, ...payload },
        ...fields,
      }),
    async tick(ms = tickMs) {
      await advance(world, ms);
      for (const member of members) await heartbeat(member);
      await sweep(world);
      for (const member of members) {
        for (const job of member.jobs) job.ticks--;
        for (let round = 0; round < roundsPerTick; round++) {
          await work(member);
          if (!(await poll(member))) break;
        }
      }
    },
  };

  async function register(member) {
    const { name, host, version } = member;
    const { id } = await world.ask('daemon', 'POST /daemons', { name, host, version, queues: ['work'] });
    Object.assign(member, { id, isDeaf: false });
  }

  async function heartbeat(member) {
    // Work that is `silent` blocks its own heartbeats.
    const attemptIds = member.jobs.filter(({ silent }) => !silent).map(({ claim }) => claim.attemptId);
    const { abort, exit } = await world.ask('daemon', 'POST /daemons/:id/heartbeat', {
      id: member.id,
      attemptIds,
    });
    member.jobs = member.jobs.filter(({ claim }) => !abort.includes(claim.attemptId));
    if (!exit || member.jobs.length > 0) return;
    await world.ask('daemon', 'POST /daemons/:id/stop', { id: member.id });
    await register(member);
  }

  const report = (claim, note) =>
    world.ask('daemon', 'POST /attempts/:id/progress', { id: claim.attemptId, note }, late);

  /** Says whether it got work that is over at once. */
  async function poll(member) {
    if (member.isDeaf) return false;
    const { id, jobs, fault } = member;
    const { claims, signals } = await world.ask('daemon', 'POST /daemons/:id/poll', {
      id,
      maxTasks: capacity - jobs.length,
    });
    for (const signal of signals)
      await world.ask('daemon', 'POST /signals/:id/ack', { id: signal.id, daemonId: id });
    for (const claim of claims) {
      jobs.push({ ...claim.task.payload, claim, ...(fault && { ticks: 0 }) });
      if (claim.task.payload.silent) await report(claim, 'Starting');
    }
    return jobs.some(({ ticks }) => ticks <= 0);
  }

  async function work(member) {
    for (const job of member.jobs) {
      const { claim, script, ticks, silent, tells } = job;
      if (ticks > 0) {
        if (!silent && ticks % 3 === 0) await report(claim, `${ticks} steps to go`);
        continue;
      }
      member.jobs = member.jobs.filter((other) => other !== job);
      const [call, body] = member.fault
        ? ['fail', { error: member.fault }]
        : await scripts[script](claim, fleet);
      if (call === 'complete' && tells)
        await world.ask(claim, 'POST /signals', { kind: 'done', to: { taskId: tells } });
      const used = call === 'fail' ? {} : { signalIds: claim.signals.map(({ id }) => id) };
      await world.ask(
        'daemon',
        `POST /attempts/:id/${call}`,
        { id: claim.attemptId, ...body, ...used },
        late,
      );
    }
  }

  for (const member of members) await register(member);
  return fleet;
}
