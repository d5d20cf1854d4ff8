import { Refusal } from '../../model/errors';
import { NewPrice, PriceChange } from '../../model/spend';
import { commit } from '../../platform/commit';
import { verb } from '../../platform/verb';
import { addToAuditLog } from '../transitions/audit-log';

export const removePrice = verb({
  summary: "Take back an admin's price. The calls that it priced keep their cost",
  allow: ['admin'],
  input: NewPrice.pick({ model: true }),
  output: PriceChange,
  run: (ctx, { model }) =>
    commit(ctx, async (tx) => {
      const { count } = await tx.db.price.deleteMany({ where: { model } });
      if (count === 0) throw new Refusal('not_found', `No admin has given a price for ${model}.`);
      const summary = `Removed the price of ${model}.`;
      await addToAuditLog(tx, { type: 'remove_price', summary });
      tx.hint('changed:spend');
      return { model, releasedCount: 0, summary };
    }),
});
