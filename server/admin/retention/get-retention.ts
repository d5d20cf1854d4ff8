import { Nothing } from '../../model/fields';
import { Retention, RetentionPass } from '../../model/retention';
import { verb } from '../../platform/verb';

export const getRetention = verb({
  summary: 'Read how long the details of finished work are kept, and what was last deleted',
  allow: ['viewer'],
  input: Nothing,
  output: Retention,
  async run({ db, settings }) {
    const row = await db.retention.findFirst();
    return { days: settings.retentionDays, lastPass: RetentionPass.nullable().parse(row?.lastPass ?? null) };
  },
});
