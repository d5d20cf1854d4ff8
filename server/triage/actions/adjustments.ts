import {
  type AdjustableField,
  adjustables,
  type Adjustment,
  describeAdjustment,
  fieldsOf,
  formatSetting,
  givenFields,
} from '../../model/adjustables';
import type { TargetKind } from '../../model/target-kind';

/** The settings that an adjustment changed on one target, before and after. */
export interface Change {
  from: Adjustment;
  to: Adjustment;
}

const pick = (values: Adjustment, fields: AdjustableField[]): Adjustment =>
  Object.fromEntries(fields.map((field) => [field, values[field]]));

const differing = (row: Adjustment, wanted: Adjustment) =>
  givenFields(wanted).filter((field) => row[field] !== wanted[field]);

/** Why a request has nothing to change on this target. */
export function whyNotAdjust(kind: TargetKind, row: Adjustment, request: Adjustment): string | undefined {
  const foreign = givenFields(request).find((field) => !fieldsOf(kind).some((own) => own === field));
  if (foreign) return `A ${kind} has no ${adjustables[foreign].label}.`;
  return differing(row, request).length === 0 ? `It already has ${describeAdjustment(request)}.` : undefined;
}

/** Changes a row in memory. */
export function applyAdjustment(row: Adjustment, request: Adjustment): Change {
  const fields = differing(row, request);
  const change = { from: pick(row, fields), to: pick(request, fields) };
  Object.assign(row, change.to);
  return change;
}

/** Why an undo must leave the row alone. */
export function whyNotRevert(row: Adjustment, { to }: Change): string | undefined {
  const fields = differing(row, to);
  return fields.length > 0
    ? `It has been adjusted since, to ${describeAdjustment(pick(row, fields))}.`
    : undefined;
}

/** "Now with lease 30 s (was 500 ms)." */
export function describeChange({ from, to }: Change): string {
  const parts = givenFields(to).map(
    (field) => `${describeAdjustment(pick(to, [field]))} (was ${formatSetting(field, from[field])})`,
  );
  return `Now with ${parts.join(', ')}.`;
}
