import { actionRules, type TargetKind } from '../model/action';
import { limits } from '../model/limits';
import { isOpen } from '../model/signal';
import { groupBy } from '../platform/group';
import type { Tx } from '../platform/transaction';
import type { Line } from './audit';
import { lockTargets, type Target } from './lock-targets';
import { mirroredExcuse } from './mirrored';
import type { Order, Rows } from './rule';
import { ruleFor } from './rules';
import type { Selected } from './select-targets';

/** Rechecks each target under its lock, applies the action to those that pass, and reports on each. */
export async function perform(tx: Tx, order: Order, selected: Selected[]): Promise<Line[]> {
  let lines: Line[] = [];
  for (const [kind, some] of groupBy(selected.slice(0, limits.actionTargets), ({ kind }) => kind)) {
    const room = (order.limit ?? Infinity) - lines.filter(({ outcome }) => outcome === 'applied').length;
    lines = lines.concat(await performOn(tx, order, kind, some, room));
  }
  return lines;
}

async function performOn<Kind extends TargetKind>(
  tx: Tx,
  order: Order,
  targetKind: Kind,
  selected: Selected[],
  room: number,
): Promise<Line[]> {
  const targets = await lockTargets(
    tx,
    targetKind,
    selected.map(({ id }) => id),
  );
  const lines: Line[] = [];
  const chosen: { line: Line; row: Rows[Kind] }[] = [];

  for (const { id: targetId, excuse } of selected) {
    const full = chosen.length >= room;
    if (full && order.filter && !excuse) continue;
    const target = targets.get(targetId);
    if (!target) {
      const detail = `There is no ${targetKind} ${targetId}.`;
      lines.push({
        targetKind,
        targetId,
        label: targetId,
        outcome: 'failed',
        detail,
        version: null,
        about: {},
      });
      continue;
    }
    const { label, version, about, row } = target;
    const detail =
      excuse ?? whyNot(order, targetKind, target) ?? (full ? 'It is past the limit.' : undefined);
    const line: Line = {
      targetKind,
      targetId,
      label,
      outcome: 'skipped',
      detail: detail ?? '',
      version,
      about,
    };
    lines.push(line);
    if (!detail) chosen.push({ line, row });
  }
  if (chosen.length === 0) return lines;

  const effects = await ruleFor(order.type, targetKind).apply(
    tx,
    chosen.map(({ row }) => row),
    order,
  );
  for (const [index, { line }] of chosen.entries()) {
    const { skipped, ...effect } = effects[index] ?? {};
    Object.assign(line, effect, { outcome: skipped ? 'skipped' : 'applied' });
  }
  return lines;
}

function whyNot<Kind extends TargetKind>(order: Order, kind: Kind, target: Target<Rows[Kind]>) {
  if (target.sourceId) return mirroredExcuse(order);
  const excuse =
    wrongState[kind]?.(target.row, order) ?? ruleFor(order.type, kind).whyNot?.(target.row, order);
  const changed = order.expectedVersions && order.expectedVersions[target.id] !== target.version;
  return excuse ?? (changed ? 'It has changed since the preview.' : undefined);
}

const wrongState: { [Kind in TargetKind]?: (row: Rows[Kind], order: Order) => string | undefined } = {
  task({ state }, { type }) {
    const states = actionRules[type].taskStates;
    if (states.includes(state)) return undefined;
    return states.length > 2 ? `It is already ${state}.` : `It is ${state}, not ${states.join(' or ')}.`;
  },
  signal: (signal) => (isOpen(signal) ? undefined : `It has already ended as ${signal.state}.`),
};
