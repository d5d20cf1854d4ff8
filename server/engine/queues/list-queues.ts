import { items, Nothing } from '../../model/fields';
import { Queue } from '../../model/queue';
import { verb } from '../../platform/verb';
import { currentQueues } from './queue-figures';

export const listQueues = verb({
  summary: 'List the queues that have unfinished tasks, active daemons, a pause, a cap or recent work',
  allow: ['viewer'],
  input: Nothing,
  output: items(Queue),
  run: async (ctx) => ({ items: await currentQueues(ctx) }),
});
