import { ResumedAlerts } from '../../model/alert';
import { Nothing } from '../../model/fields';
import { commit } from '../../platform/commit';
import { verb } from '../../platform/verb';

export const resumeAlerts = verb({
  summary: 'Resume the alerts, and the actions on live boards, that a restore paused',
  allow: ['admin'],
  input: Nothing,
  output: ResumedAlerts,
  run: (ctx) =>
    commit(ctx, async (tx) => {
      const { count } = await tx.db.restorePause.deleteMany();
      tx.hint('changed:alerts');
      return { resumed: count > 0 };
    }),
});
