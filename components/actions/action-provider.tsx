'use client';

import { type ReactNode, useCallback, useState } from 'react';
import { client } from '../data/trpc';
import { ActionDialog } from './action-dialog';
import { announce, announceFailure } from './announce';
import { ManualCommandDialog } from './manual-command-dialog';
import { ActContext, type Intent } from './intent';

/**
 * Only pokes skip the preview, and not all. Pokes wake agents and cost money, so one on a filter is previewed. So is
 * one in a mirrored system, where it can end a claim or start other work.
 */
const skipsPreview = ({ draft: { type, filter }, sourceId }: Intent) =>
  !sourceId && type === 'poke' && (!filter || filter.findingKey !== undefined);

export function ActionProvider({ children }: { children: ReactNode }) {
  const [intent, setIntent] = useState<Intent>();
  const close = () => setIntent(undefined);
  const act = useCallback((pressed: Intent) => {
    if (!skipsPreview(pressed)) return setIntent(pressed);
    client.actions.apply.mutate(pressed.draft).then(announce).then(pressed.onApplied, announceFailure);
  }, []);

  return (
    <ActContext value={act}>
      {children}
      {intent?.manual && <ManualCommandDialog {...intent} {...intent.manual} onClose={close} />}
      {intent && !intent.manual && <ActionDialog intent={intent} onClose={close} />}
    </ActContext>
  );
}
