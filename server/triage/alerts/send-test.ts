import { AlertMessage } from '../../model/alert';
import { ById } from '../../model/fields';
import { commit } from '../../platform/commit';
import { newId } from '../../platform/ids';
import { verb } from '../../platform/verb';
import { findAlert, toMessage } from './alert-view';
import { compose } from './compose';
import { post } from './post';

export const sendTest = verb({
  summary: 'Send a test message now, with no retry, and answer with how it went',
  allow: ['admin'],
  input: ById,
  output: AlertMessage,
  async run(ctx, { id }) {
    const now = ctx.clock.now();
    const alert = await findAlert(ctx.db, id);
    const news = { type: 'alert.test', actor: ctx.principal.actor } as const;
    const message = { id: newId('message', now), ...compose(alert, news, now, ctx.settings.publicUrl) };
    const { error } = await post(ctx.outbound, alert, message, ctx.signal);

    return commit(ctx, async (tx) => {
      await findAlert(tx.db, id);
      if (!error) await tx.db.alert.update({ where: { id }, data: { disabledAt: null, quietUntil: null } });
      const outcome = { tries: 1, error, deliveredAt: error ? null : tx.now };
      tx.hint('changed:alerts');
      return toMessage(await tx.db.alertMessage.create({ data: { ...message, ...outcome } }));
    });
  },
});
