import { perServer, type Services } from '../../platform/context';
import { repeat } from '../../platform/repeat';
import { sharedRun } from '../../platform/shared-run';
import { Follower } from './follower';

const intervalMs = 400;

interface Following {
  follower: Follower;
  look: () => Promise<void>;
}

const followedBy = perServer(() => ({ bySource: new Map<string, Following>() }));

/** Looks at every live source. When it resolves, those that this process follows are up to date. */
export async function followBoards(services: Services): Promise<void> {
  await Promise.all((await following(services)).map(({ look }) => look()));
}

/** Starts following. The function returned stops it, and hands the boards to the other processes. */
export function scheduleFollowing(services: Services): () => Promise<void> {
  // A tick does not wait for its looks, so that one slow board delays no other.
  const tick = async () => {
    for (const { look } of await following(services)) void look();
  };
  const stop = repeat(intervalMs, tick, services.log, 'Following boards');
  return async () => {
    await stop();
    const all = [...followedBy(services).bySource.values()];
    for (const { follower } of all) follower.stop();
    await Promise.allSettled(all.map(({ follower, look }) => look().then(() => follower.leave())));
  };
}

async function following(services: Services): Promise<Following[]> {
  const { db, clock, hints, log, settings, mask } = services;
  const sources = await db.source.findMany({
    where: { path: { not: null } },
    select: { id: true, path: true },
  });
  const followed = followedBy(services);
  const entries = sources.map(({ id, path }): [string, Following] => {
    const earlier = followed.bySource.get(id);
    if (earlier) return [id, earlier];
    const follower = new Follower({ db, clock, hints, log, settings, mask }, id, path ?? '');
    const look = sharedRun(() =>
      follower.look().catch((err: unknown) => log.error({ err, sourceId: id }, 'Following a board failed')),
    );
    return [id, { follower, look }];
  });
  followed.bySource = new Map(entries);
  return entries.map(([, entry]) => entry);
}
