import { loadTask } from '../engine/readers/task';
import { ById } from '../model/fields';
import { Task } from '../model/task';
import { verb } from '../platform/verb';

export const getTaskValues = verb({
  summary: "A task's payload and result",
  allow: ['viewer'],
  input: ById,
  output: Task.pick({ payload: true, result: true }),
  async run({ db }, { id }) {
    const { payload, result } = await loadTask(db, id);
    return { payload, result };
  },
});
