import { Follower } from '../../live/follower';
import { BoardFeed } from '../board-feed';

/** Every mirrored row, less what depends on the order of writing. */
export async function mirrorOf({ db }) {
  const byId = { orderBy: { id: 'asc' } };
  return {
    counts: (await db.source.findFirstOrThrow()).counts,
    briefs: await db.brief.findMany({ ...byId, include: { revisions: true } }),
    tasks: await db.task.findMany(byId),
    links: await db.dependency.findMany({ orderBy: [{ taskId: 'asc' }, { dependsOnId: 'asc' }] }),
    attempts: await db.attempt.findMany(byId),
    daemons: await db.daemon.findMany(byId),
    feedback: await db.feedback.findMany(byId),
    events: await db.event.findMany({ orderBy: { externalId: 'asc' }, omit: { id: true } }),
  };
}

/** What a follower that had seen nothing before makes of the board. */
export async function mirrorFromScratch(box) {
  const { id, name, path } = await box.db.source.findFirstOrThrow();
  for (const table of ['event', 'task', 'brief', 'daemon']) await box.db[table].deleteMany();
  await box.db.source.updateMany({ data: { followerId: null } });
  await new Follower(box.services, id, () => new BoardFeed({ id, name, location: path })).update();
  return mirrorOf(box);
}
