import { ActionReport, ActionRequest } from '../model/action';
import { commit } from '../platform/commit';
import type { Context } from '../platform/context';
import { rehearse, type Tx } from '../platform/transaction';
import { verb } from '../platform/verb';
import { appliedOf, audit, type Deed, toReport } from './audit';
import { checkOrder } from './check-order';
import { actElsewhere, type Elsewhere, liveTasksAmong, nowhere } from './mirrored';
import { perform } from './perform';
import type { Order } from './rule';
import { type Selected, selectTargets } from './select-targets';
import { summarise } from './summarise';
import { warningsAfter } from './warnings';

export const applyAction = verb({
  summary: 'Apply an operator action to one target or many, or preview it',
  allow: ['operator'],
  input: ActionRequest,
  output: ActionReport,
  async run(ctx, order) {
    checkOrder(order);
    // Tasks of live boards need a command, which must not run inside a transaction. So they take a second one.
    const first = await transaction(ctx, order, async (tx) => {
      const selected = await selectTargets(tx, order);
      const live = await liveTasksAmong(tx.db, selected);
      return live.length > 0 ? live : report(tx, order, selected, nowhere);
    });
    if (!Array.isArray(first)) return first;
    return actElsewhere(ctx, order, first, (elsewhere) =>
      transaction(ctx, order, async (tx) => report(tx, order, await selectTargets(tx, order), elsewhere)),
    );
  },
});

const transaction = <Answer>(ctx: Context, { dryRun }: Order, work: (tx: Tx) => Promise<Answer>) =>
  dryRun ? rehearse(ctx, ctx.principal.actor, work) : commit(ctx, work, (answer) => !Array.isArray(answer));

async function report(
  tx: Tx,
  order: Order,
  selected: Selected[],
  elsewhere: Elsewhere,
): Promise<ActionReport> {
  const deed = await act(
    tx,
    order,
    selected.filter(({ id }) => !elsewhere.taskIds.has(id)),
    elsewhere,
  );
  return order.dryRun ? toReport(null, deed) : audit(tx, deed);
}

async function act(tx: Tx, order: Order, selected: Selected[], elsewhere: Elsewhere): Promise<Deed> {
  const { type, reason, dryRun, expectedVersions, ...request } = order;
  const limit = order.limit && order.limit - appliedOf(elsewhere.lines).length;
  const own = await perform(tx, { ...order, limit }, selected);
  const lines = elsewhere.lines.concat(own);
  const cleared = order.filter?.findingKey && selected.length + lines.length === 0;
  const summary = cleared
    ? 'The finding has cleared, or has no such member.'
    : await summarise(tx.db, type, dryRun, lines);
  return {
    type,
    reason,
    request,
    summary,
    warnings: [...elsewhere.warnings, ...(await warningsAfter(tx.db, order, own, selected.length))],
    lines,
  };
}
