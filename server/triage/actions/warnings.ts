import { builtOn } from '../../engine/readers/built-on';
import { isPaused, sickQueues } from '../../engine/readers/claimable';
import { blockingCap, describeReached, loadCaps } from '../../engine/readers/caps';
import { active, daemonFilter } from '../../engine/readers/daemon';
import { neededStore } from '../../engine/readers/workspace';
import { describeStore } from '../../model/branches';
import { serves } from '../../model/daemon';
import { limits } from '../../model/limits';
import { describeAddress } from '../../model/signal';
import type { TargetKind } from '../../model/target-kind';
import { plural } from '../../model/text';
import type { Store } from '../../model/workspace';
import type { Db } from '../../platform/database';
import { groupBy } from '../../platform/group';
import { appliedOf, type TargetResult } from './audit';
import { rerunWarnings } from './rerun-warnings';
import type { ActionInput } from './rule';

type Fleet = { id: string; name: string; queues: string[]; storeId: string | null }[];

const shownWarnings = 5;

/** What would still keep work from moving once the action has been applied. */
export async function warningsAfter(
  db: Db,
  request: ActionInput,
  results: TargetResult[],
  selectedCount: number,
): Promise<string[]> {
  const applied = appliedOf(results);
  const ids = (kind: TargetKind) =>
    applied.filter((result) => result.targetKind === kind).map((result) => result.targetId);
  const fleet = await db.$queryRaw<Fleet>`
    SELECT id, name, "storeId", ARRAY(SELECT unnest(queues) EXCEPT SELECT unnest(${sickQueues})) AS queues
    FROM daemon d WHERE "sourceId" IS NULL AND ${active}`;
  const unserved = (queue: string) => !fleet.some(({ queues }) => queues.includes(queue));
  const { type, to, limit = Infinity } = request;
  const warnings: string[] = [];

  if (selectedCount > limits.actionTargets && applied.length < limit)
    warnings.push(`One action takes ${plural(limits.actionTargets, 'target')}. Repeat it for the rest.`);
  if (to && applied.length > 0 && !('taskId' in to)) {
    const named = (daemon: Fleet[number]) =>
      Object.values(to).some((word) => word === daemon.id || word === daemon.name);
    if ('queue' in to && unserved(to.queue)) warnings.push(nobodyServes(to.queue));
    if (!('queue' in to) && !fleet.some(named)) warnings.push(notActive(describeAddress(to)));
  }
  if (type === 'rerun')
    warnings.push(
      ...(await rerunWarnings(db, request, applied)),
      ...(await builtOnOldResult(db, ids('task'))),
      ...(await keptChildren(db, ids('task'))),
    );
  if (['retarget', 'unblock', 'adjust', 'wake', 'rerun', 'start_over', 'poke'].includes(type))
    warnings.push(...(await nowhereToRun(db, ids('task'), fleet)));
  if (type === 'unblock' || type === 'rerun') warnings.push(...(await capsInTheWay(db, ids('task'))));
  if (type === 'poke') warnings.push(...(await lostRecipients(db, ids)));
  if (type === 'drain') {
    const drained = await db.daemon.findMany({
      where: { id: { in: ids('daemon') } },
      select: { queues: true },
    });
    const queues = drained
      .flatMap(({ queues }) => queues)
      .filter(unserved)
      .sort();
    warnings.push(...queues.map((queue) => `No other active daemon serves queue ${queue}.`));
  }
  return [...new Set(warnings)].slice(0, shownWarnings);
}

const nobodyServes = (queue: string) => `Nobody serves queue ${queue} at the moment.`;
const notActive = (name: string) => `Nobody serves ${name} at the moment: it is not an active daemon.`;

/** The work that a rerun leaves with the old results. */
async function builtOnOldResult(db: Db, taskIds: string[]): Promise<string[]> {
  const byState = groupBy(await builtOn(db, taskIds), ({ state }) => state);
  const [done, running] = [byState.get('done'), byState.get('running')];
  return [
    running && `${plural(running.length, 'task is', 'tasks are')} running on the old result, and will go on.`,
    done &&
      `${plural(done.length, 'finished task was', 'finished tasks were')} built on the old result, and will not run again.`,
  ].flatMap((warning) => warning ?? []);
}

/** A person who reruns a planner may expect its children to run again too. */
async function keptChildren(db: Db, taskIds: string[]): Promise<string[]> {
  const [{ count }] = await db.$queryRaw<[{ count: number }]>`
    SELECT count(*)::int FROM spawn s JOIN task t ON t.id = s."spawnedId"
    WHERE s."taskId" = ANY(${taskIds}::text[]) AND t.state = 'done'`;
  const kept = plural(count, 'finished task that it spawned is', 'finished tasks that it spawned are');
  return count > 0 ? [`${kept} reused if it asks for the same again. Rerun those too for new results.`] : [];
}

async function capsInTheWay(db: Db, taskIds: string[]): Promise<string[]> {
  // With no queue named, there is no daily cap to look up, and so the day does not matter.
  const capsOf = await loadCaps(
    db,
    taskIds.map((id) => ({ id, queue: '' })),
    new Date(0),
  );
  const reached = taskIds.flatMap((id) => blockingCap(capsOf(id)) ?? []);
  return reached.map(
    (cap) => `${describeReached(cap)} Until that is raised, the next model call is refused.`,
  );
}

/** A poke goes to a daemon, to the one that runs a task, or to a signal's recipient. */
async function lostRecipients(db: Db, ids: (kind: TargetKind) => string[]): Promise<string[]> {
  const lost = await db.$queryRaw<{ name: string }[]>`
    SELECT name FROM daemon d WHERE ${daemonFilter({ state: 'lost' })} AND "sourceId" IS NULL AND (
      id = ANY(${ids('daemon')}::text[])
      OR id IN (SELECT "daemonId" FROM attempt WHERE outcome IS NULL AND "taskId" = ANY(${ids('task')}::text[]))
      OR EXISTS (
        SELECT FROM signal s
        WHERE s.id = ANY(${ids('signal')}::text[]) AND (s."toDaemonId" = d.id OR s."toDaemonName" = d.name)))
    ORDER BY name LIMIT ${shownWarnings}`;
  return lost.map(({ name }) => `${name} is lost. Nothing reaches it unless it returns.`);
}

async function nowhereToRun(db: Db, taskIds: string[], fleet: Fleet): Promise<string[]> {
  const places = await db.$queryRaw<
    { queue: string; daemonName: string | null; paused: boolean; store: Store | null }[]
  >`
    SELECT DISTINCT t.queue, t."daemonName", ${isPaused} AS paused,
      (SELECT to_jsonb(kept) FROM store kept WHERE kept.id = ${neededStore}) AS store
    FROM task t
    WHERE t.id = ANY(${taskIds}::text[]) AND t.state NOT IN ('running', 'done', 'cancelled') ORDER BY 1, 2, 4`;
  return places.flatMap((place) => {
    if (place.paused) return `Queue ${place.queue} is paused. Nothing in it runs until it is resumed.`;
    const { store } = place;
    if (fleet.some((daemon) => serves(daemon, place) && (!store || daemon.storeId === store.id))) return [];
    if (store)
      return `It needs what is in ${describeStore(store)}, where no daemon serves queue ${place.queue}.`;
    return place.daemonName ? notActive(place.daemonName) : nobodyServes(place.queue);
  });
}
