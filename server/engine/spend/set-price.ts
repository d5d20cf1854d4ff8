import { describePrice, NewPrice, PriceChange } from '../../model/spend';
import { plural } from '../../model/text';
import { commit } from '../../platform/commit';
import { escapeLike } from '../../platform/database';
import { Prisma } from '../../platform/generated/client';
import { batchRows } from '../../platform/sweep-step';
import { transact } from '../../platform/transaction';
import { verb } from '../../platform/verb';
import { addToAuditLog } from '../transitions/audit-log';
import { resettleTasks } from '../transitions/settle-tasks';
import { lockTasksWhere } from '../transitions/task-rows';
import { noPriceFor } from './caps';
import { priceEarlierCalls } from './price-earlier-calls';

export const setPrice = verb({
  summary:
    "Add or override a model's price, price the calls that lacked one, and release the tasks that it stopped",
  allow: ['admin'],
  input: NewPrice,
  output: PriceChange,
  async run(ctx, { model, cacheRead = null, cacheWrite = null, ...rest }) {
    const price = { ...rest, cacheRead, cacheWrite };
    const change = await commit(ctx, async (tx) => {
      const data = { ...price, setBy: tx.actor, setAt: tx.now };
      await tx.db.price.upsert({ where: { model }, create: { model, ...data }, update: data });

      const tasks = await lockTasksWhere(
        tx,
        Prisma.sql`t.state = 'blocked' AND t."blockCause" = 'spend_cap'
          AND t."blockReason" ILIKE ${`%${escapeLike(noPriceFor(model))}`}`,
      );
      await resettleTasks(tx, tasks, () => true);
      const released = tasks.length > 0 ? `, which released ${plural(tasks.length, 'task')}` : '';
      const summary = `Priced ${model} at ${describePrice(price)}${released}.`;
      await addToAuditLog(tx, { type: 'set_price', summary });
      tx.hint('changed:spend');
      return { model, releasedCount: tasks.length, summary };
    });

    for (let afterId: string | undefined = ''; afterId !== undefined;) {
      const batch = { afterId, resumedAt: ctx.clock.now() };
      const ids: string[] = await transact(ctx, ctx.principal.actor, (tx) =>
        priceEarlierCalls.run(tx, batch),
      );
      afterId = ids[batchRows - 1];
    }
    return change;
  },
});
