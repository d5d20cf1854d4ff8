import { shortLine, quoted } from '../../../model/words';
import { cancel } from '../proposals';
import { byTask } from '../rule';
import { agree, named } from '../words';

export const question = byTask(
  // Word for word, since one answer goes to all, and "Delete invoice 4711?" is not "Delete invoice 4712?".
  (task) => (task.blockCause === 'question' ? (task.blockReason?.trim() ?? '') : undefined),
  (tasks) => {
    const [first] = tasks;
    return {
      summary: `${named(tasks)} ${agree(tasks, 'needs', 'need')} a person: ${shortLine(first.blockReason)}`,
      evidence: [
        first.externalStatus === 'triage' &&
          `${quoted(first.title)} went to triage, because it blocked again after an unblock.`,
      ],
      remedies: [
        { label: 'Answer and unblock', on: 'task', action: { type: 'unblock' }, needsAnswer: true },
        cancel(tasks),
      ],
    };
  },
);
