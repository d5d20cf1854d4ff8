import type { AdvisedSource, Judgement, OpenMirroredWork } from '../../adapter';
import { boardTroubles } from './board';
import { deadlocks } from './deadlocks';
import { hiddenLoops } from './loops';
import { parked } from './parked';
import { judgeQueued } from './queued';
import { invalidRows } from './rows';
import { judgeRunning } from './running';
import { JudgementBuilder } from './judgement-builder';

/** What the dispatcher's own rules say about a board. Each task goes to the first step that marks it. */
export function judge(work: OpenMirroredWork, source: AdvisedSource): Judgement {
  const builder = new JudgementBuilder(work, source);
  for (const step of [boardTroubles, invalidRows, deadlocks, hiddenLoops, judgeRunning, judgeQueued, parked])
    step(builder);
  return builder.judgement;
}
