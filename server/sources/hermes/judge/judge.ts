import type { AdvisedSource, Judgement, OpenMirroredWork } from '../../adapter';
import { factsOf } from '../kanban-task';
import { holdMark } from '../state';
import { boardTroubles } from './board';
import { deadlocks } from './deadlocks';
import { judgeQueued } from './queued';
import { invalidRows } from './rows';
import { judgeRunning } from './running';
import { Verdicts } from './verdicts';

/** What the dispatcher's own rules say about a board. Each task goes to the first step that has a verdict. */
export function judge(work: OpenMirroredWork, source: AdvisedSource): Judgement {
  const verdicts = new Verdicts(work, source);
  for (const step of [boardTroubles, invalidRows, deadlocks, judgeRunning, judgeQueued, parked])
    step(verdicts);
  return verdicts.judgement;
}

/** Hermes's own ways to park a task have no end by design, so they are never forgotten. Our holds can be. */
function parked(verdicts: Verdicts): void {
  for (const task of verdicts.open()) {
    const { blockCause, blockReason } = task;
    if (blockCause === 'hold' && !blockReason?.startsWith(holdMark) && !factsOf(task).bounces)
      verdicts.fine(task, `Parked on purpose: ${blockReason}`, { parked: true });
  }
}
