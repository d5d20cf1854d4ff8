import type { AdvisedSource, MirroredTask } from '../adapter';
import { defaultConfig } from './config';
import type { BoardFacts, CardFacts } from './facts';
import { isNamedAsBoard } from './layout';

export const factsOf = (task: Pick<MirroredTask, 'external'>) => (task.external ?? {}) as CardFacts;

/** What decides which Hermes command applies to a task. */
export type KanbanTask = ReturnType<typeof toKanbanTask>;

export function toKanbanTask(task: MirroredTask, source: AdvisedSource) {
  const [facts, board] = [factsOf(task), source.facts as BoardFacts];
  return {
    ...facts,
    id: task.externalId ?? '',
    status: task.externalStatus ?? null,
    assignee: facts.unassigned ? '' : task.queue,
    blockCause: task.blockCause ?? null,
    /** The dispatcher can start a worker for it. */
    served: board.dispatcher?.queues.includes(task.queue) ?? false,
    /** Its claim has run out. */
    expired: task.leaseExpired,
    board: {
      ...board,
      failureLimit: (board.config ?? defaultConfig).failure_limit,
      outsideRoot: source.path !== null && !isNamedAsBoard(source.path),
    },
  };
}
