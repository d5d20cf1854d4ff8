import { NewSignal, Signal } from '../model/signal';
import { commit } from '../platform/commit';
import { verb } from '../platform/verb';
import { callingAttempt } from '../transitions/fence';
import { dispatch, lockDestination } from '../transitions/send-signals';
import { outsideQueues, reachesAddress } from '../views/queue-limit';
import { checkTasks } from '../views/reach';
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
      if (!(await reachesAddress(tx.db, ctx.principal, to))) {
        const toDaemon = 'daemonName' in to || 'daemonId' in to;
        const why = toDaemon ? 'signals only a registered daemon that serves no others' : '';
        throw outsideQueues(ctx.principal, `to.${Object.keys(to).join()}`, why);
      }
      if (destination.task) await checkTasks(tx.db, ctx.principal, [destination.task.id]);
      return loadSignal(tx.db, await dispatch(tx, destination, { ...message, sender: sender?.task }), tx.now);
    }),
});
