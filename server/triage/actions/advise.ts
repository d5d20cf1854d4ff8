import { addFeedback } from '../../engine/transitions/add-feedback';
import { passOnComment } from '../../engine/transitions/pass-on-comment';
import type { LockedTask } from '../../engine/transitions/task-rows';
import type { Rule } from './rule';

/** A comment on running tasks, as an action: with a preview, for many at once, and in the audit log. */
const task: Rule<LockedTask> = {
  async apply(tx, tasks, { reason }) {
    for (const task of tasks)
      for (const comment of await addFeedback(tx, [{ task, kind: 'comment', text: reason }]))
        await passOnComment(tx, task, comment);
    return tasks.map(() => ({ detail: 'Sent to the running attempt. Any later attempt gets it too.' }));
  },
};

export const advise = { task };
