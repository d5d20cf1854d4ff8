import { NewSignal, Signal } from '../model/signal';
import { commit } from '../platform/commit';
import { verb } from '../platform/verb';
import { callingAttempt } from '../transitions/fence';
import { dispatch, lockDestination } from '../transitions/send-signals';
import { checkQueue, checkTasks } from '../views/reach';
import { loadSignal } from '../views/signal';

export const sendSignal = verb({
  summary: 'Send a signal. One to a finished task or an ended generation has its outcome at once',
  allow: ['operator', 'daemon', 'attempt'],
  input: NewSignal,
  output: Signal,
  run: (ctx, { to, ...message }) =>
    commit(ctx, async (tx) => {
      const sender = await callingAttempt(tx, ctx.principal, 'send a signal');
      const destination = await lockDestination(tx, to);
      if ('queue' in to) checkQueue(ctx.principal, 'to.queue', to.queue);
      if (destination.task) {
        checkQueue(ctx.principal, 'to.taskId', destination.task.queue);
        await checkTasks(tx.db, ctx.principal, [destination.task.id]);
      }
      return loadSignal(tx.db, await dispatch(tx, destination, { ...message, sender: sender?.task }), tx.now);
    }),
});
