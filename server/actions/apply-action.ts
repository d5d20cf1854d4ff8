import { ActionReport, ActionRequest } from '../model/action';
import { commit } from '../platform/commit';
import { rehearse, type Tx } from '../platform/transaction';
import { verb } from '../platform/verb';
import { audit, type Deed, toReport } from './audit';
import { checkOrder } from './check-order';
import { perform } from './perform';
import type { Order } from './rule';
import { selectTargets } from './select-targets';
import { summarise } from './summarise';
import { warningsAfter } from './warnings';

export const applyAction = verb({
  summary: 'Apply an operator action to one target or many, or preview it',
  allow: ['operator'],
  input: ActionRequest,
  output: ActionReport,
  run(ctx, order) {
    checkOrder(order);
    return order.dryRun
      ? rehearse(ctx, ctx.principal.actor, async (tx) => toReport(null, await act(tx, order)))
      : commit(ctx, async (tx) => audit(tx, await act(tx, order)));
  },
});

async function act(tx: Tx, order: Order): Promise<Deed> {
  const { type, reason, dryRun, expectedVersions, ...request } = order;
  const selected = await selectTargets(tx, order);
  const lines = await perform(tx, order, selected);
  const cleared = order.filter?.findingKey && selected.length === 0;
  const summary = cleared
    ? 'The finding has cleared, or has no such member.'
    : await summarise(tx.db, type, dryRun, lines);
  return {
    type,
    reason,
    request,
    summary,
    warnings: await warningsAfter(tx.db, order, lines, selected.length),
    lines,
  };
}
