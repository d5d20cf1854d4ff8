'use client';

import type { Finding, Remedy } from '@/server/model/finding';
import { catalogue } from '../actions/catalogue';
import { useAct } from '../actions/intent';
import { useNeedsRole } from '../data/me';
import { Button } from '../ui/button';
import type { Command } from '../ui/commands';

/** A command for each of a finding's remedies, on the keys 1, 2 and so on. */
export function useRemedies(): (finding: Finding) => (Command & { remedy: Remedy })[] {
  const act = useAct();
  const needsRole = useNeedsRole('operator');
  return (finding) =>
    finding.remedies.map((remedy, index) => ({
      remedy,
      group: 'Remedies',
      label: remedy.label,
      icon: catalogue[remedy.action.type].icon,
      keys: String(index + 1),
      disabledReason: remedy.unavailable ?? needsRole,
      run: () =>
        act({
          draft: remedy.action,
          title: remedy.label.replace(/…$/, ''),
          context: remedy.needsAnswer ? undefined : finding.summary,
          askedBy: remedy.needsAnswer ? finding.taskIds[0] : undefined,
        }),
    }));
}

export function Remedies({ finding }: { finding: Finding }) {
  return useRemedies()(finding).map(({ label, icon, disabledReason, run }, index) => (
    <Button
      key={label}
      icon={icon}
      variant={index === 0 && !disabledReason ? 'primary' : 'secondary'}
      disabledReason={disabledReason}
      onClick={run}
    >
      {label}
    </Button>
  ));
}
