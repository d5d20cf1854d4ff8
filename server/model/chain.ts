/** How many tasks in a row, each spawned by the last and with the same result, are a loop. */
export const loopingChainLength = 20;

/** A task that schedules its like for this long after now is polling, as a nightly check does. */
const pollingMs = 60_000;

const likeness = (title: string) => title.toLowerCase().replace(/\w*\d\w*/g, '#');

/** Whether a new task carries on the chain of the one that spawns it. Its title may have other numbers, or more words. */
export const continuesChain = (
  parent: { title: string; queue: string },
  child: { title: string; queue: string; notBefore: Date | null },
  now: Date,
) =>
  child.queue === parent.queue &&
  (child.notBefore ?? now).getTime() - now.getTime() < pollingMs &&
  (likeness(child.title) === likeness(parent.title) || child.title.includes(parent.title));
