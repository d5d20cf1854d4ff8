import { NewSignal, Signal } from '../../model/signal';
import { commit } from '../../platform/commit';
import { verb } from '../../platform/verb';
import { checkTasks } from '../authorisation/ownership';
import { outsideQueues, reachesAddress } from '../authorisation/queue-limit';
import { loadSignal } from '../readers/signal';
import { callingAttempt } from '../transitions/fence';
import { dispatch, lockDestination } from '../transitions/send-signals';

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
