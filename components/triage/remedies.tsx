'use client';

import { SquareTerminal } from 'lucide-react';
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
    finding.remedies.map((remedy, index) => {
      const { label, action, needsAnswer, unavailable, command } = remedy;
      const manual = unavailable && command ? { why: unavailable, command } : undefined;
      return {
        remedy,
        group: 'Remedies',
        label,
        icon: manual ? SquareTerminal : catalogue[action.type].icon,
        keys: String(index + 1),
        disabledReason: manual ? undefined : (unavailable ?? needsRole),
        run: () =>
          act({
            draft: action,
            title: label,
            context: needsAnswer && !manual ? undefined : finding.summary,
            askedBy: needsAnswer ? finding.taskIds[0] : undefined,
            sourceId: finding.source?.id,
            manual,
          }),
      };
    });
}

export function Remedies({ finding }: { finding: Finding }) {
  return useRemedies()(finding).map(({ remedy, label, icon, disabledReason, run }, index) => (
    <Button
      key={label}
      icon={icon}
      variant={index === 0 && !disabledReason && !remedy.unavailable ? 'primary' : 'secondary'}
      disabledReason={disabledReason}
      onClick={run}
    >
      {label}
    </Button>
  ));
}
