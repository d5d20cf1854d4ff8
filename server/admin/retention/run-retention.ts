import { Nothing } from '../../model/fields';
import { Retention } from '../../model/retention';
import { verb } from '../../platform/verb';
import { prune } from './pass';

export const runRetention = verb({
  summary: 'Delete what is past its time now, and answer when that is done',
  allow: ['admin'],
  input: Nothing,
  output: Retention,
  run: async (ctx) => ({ days: ctx.settings.retentionDays, lastPass: await prune(ctx, ctx.signal) }),
});
