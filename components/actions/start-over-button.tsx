'use client';

import { useNeedsRole } from '../data/me';
import { useChanges } from '../diff/use-changes';
import { useCommands } from '../ui/commands';
import type { ActionCommand } from './use-action-commands';
import { ActionButton } from './action-buttons';
import { catalogue } from './catalogue';
import { useAct } from './intent';

/** Only a task that has a branch or a conversation has this button. */
export function StartOverButton({ task: { id, title } }: { task: { id: string; title: string } }) {
  const act = useAct();
  const isOffered = useChanges(id)?.hasWorkspace;
  const command: ActionCommand = {
    ...catalogue.start_over,
    type: 'start_over',
    group: 'Actions',
    disabledReason: useNeedsRole('operator'),
    run: () => act({ draft: { type: 'start_over', taskIds: [id] }, title: `Start “${title}” over` }),
  };
  useCommands(isOffered ? [command] : []);
  return isOffered && <ActionButton command={command} />;
}
