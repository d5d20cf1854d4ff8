'use client';

import { type Attention, describeAttention, isQuiet } from '@/server/model/attention';
import type { Finding } from '@/server/model/finding';
import { catalogue, offered } from '../actions/catalogue';
import { useAct } from '../actions/intent';
import type { ActionCommand } from '../actions/use-action-commands';
import { useMe, useNeedsRole } from '../data/me';
import { looks } from '../states/looks';
import { useClock } from '../ui/clock';

const usualSnoozeMs = 8 * 3_600_000;

/** Red is for what a person must act on, so a finding that somebody has in hand loses it. */
export const openLook = ({ severity, acknowledgedAt, snoozedUntil }: Attention & Pick<Finding, 'severity'>) =>
  snoozedUntil
    ? looks.finding.snoozed
    : acknowledgedAt
      ? looks.finding.acknowledged
      : looks.severity[severity];

export function AttentionLine({ finding }: { finding: Attention }) {
  const text = useClock((nowMs) => describeAttention(finding, nowMs) ?? '');
  return (
    text && <p className={isQuiet(finding) ? 'font-medium text-muted' : 'font-medium text-warn'}>{text}.</p>
  );
}

/** The commands that quiet a finding. An imported snapshot raises no alerts, and so has none. */
export function useQuieting(): (finding: Finding) => ActionCommand[] {
  const act = useAct();
  const { name } = useMe();
  const needsRole = useNeedsRole('operator');
  return ({ key, summary, source, owner, acknowledgedAt }) =>
    offered.finding.flatMap((type) => {
      const taken = type === 'acknowledge' && acknowledgedAt !== null;
      if (source?.live === false || (taken && owner === name)) return [];
      const { icon, keys } = catalogue[type];
      const label = taken ? 'Take over' : catalogue[type].label;
      const draft = { type, filter: { findingKey: key }, ...(type === 'snooze' && { forMs: usualSnoozeMs }) };
      const run = () => act({ draft, title: `${label} this finding`, context: summary });
      return { group: 'Actions', type, label, icon, keys, disabledReason: needsRole, run };
    });
}
