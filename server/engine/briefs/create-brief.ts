import type * as z from 'zod';
import { CreatedBrief, NewBrief } from '../../model/brief';
import { invalid } from '../../model/errors';
import { commit } from '../../platform/commit';
import type { Principal } from '../../platform/context';
import { byId, idsOf } from '../../platform/group';
import type { Tx } from '../../platform/transaction';
import { verb } from '../../platform/verb';
import { mayReadBrief } from '../authorisation/readable-task';
import { loadBrief } from '../readers/brief';
import { callingAttempt } from '../transitions/fence';
import { heldElsewhere, recordReuse } from '../transitions/find-existing';
import { insertBrief } from '../transitions/insert-brief';
import { digestOf, loadEarlierSpawns, recordSpawns, requestKeyOf, workOf } from '../transitions/spawns';
import { lockKeys } from '../transitions/task-keys';

type Request = z.output<typeof NewBrief>;

export const createBrief = verb({
  summary: 'Create a brief, with its tasks',
  allow: ['operator', 'daemon', 'attempt'],
  input: NewBrief,
  output: CreatedBrief,
  run: (ctx, request) =>
    commit(ctx, async (tx) => {
      const { principal } = ctx;
      const { title, body, tasks } = request;
      const creator = await callingAttempt(tx, principal, 'create a brief');
      // Only tasks count against the limit on spawning, so nothing would bound empty briefs.
      if (creator && tasks.length === 0) throw invalid('tasks', "An attempt's brief needs at least one task");
      const spawn = creator && {
        digest: digestOf([title, body, tasks.map((task) => [task.ref, workOf(task)])]),
        requestKey: requestKeyOf(ctx) ?? null,
      };

      const earlierId = spawn && (await loadEarlierSpawns(tx, creator))(spawn);
      const existingId = earlierId ?? (await briefWithKeys(tx, principal, request));
      const brief = await (existingId
        ? giveAgain(tx, principal, existingId)
        : createAnew(tx, principal, request));
      if (creator && brief.id === existingId) recordReuse(tx, creator, brief.existingTaskIds);
      if (spawn) await recordSpawns(tx, creator, [{ ...spawn, id: brief.id }]);
      return brief;
    }),
});

/** The brief whose unfinished tasks have the keys of all of these, so that a new one would be empty. */
async function briefWithKeys(tx: Tx, principal: Principal, { tasks }: Request): Promise<string | undefined> {
  const keys = tasks.flatMap(({ key }) => key ?? []);
  if (keys.length === 0 || keys.length < tasks.length) return undefined;
  const holders = await lockKeys(tx, keys);
  if (!keys.every((key) => holders.has(key))) return undefined;
  const briefs = await tx.db.task.groupBy({ by: ['briefId'], where: { id: { in: [...holders.values()] } } });
  const id = briefs.length === 1 && briefs[0]?.briefId;
  return id && (await mayReadBrief(tx.db, principal, id)) ? id : undefined;
}

async function createAnew(tx: Tx, principal: Principal, request: Request): Promise<CreatedBrief> {
  const { id, tasks } = await insertBrief(tx, principal, request);
  const existing = byId(tasks.filter((task) => task.briefId !== id));
  const brief = await loadBrief(tx, id);
  return { ...brief, tasks: [...existing.values(), ...brief.tasks], existingTaskIds: [...existing.keys()] };
}

async function giveAgain(tx: Tx, principal: Principal, id: string): Promise<CreatedBrief> {
  if (!(await mayReadBrief(tx.db, principal, id))) throw heldElsewhere(principal);
  const brief = await loadBrief(tx, id);
  return { ...brief, existingTaskIds: idsOf(brief.tasks) };
}
