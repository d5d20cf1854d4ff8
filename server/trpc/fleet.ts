import { createBrief } from '../briefs/create-brief';
import { listBriefs } from '../briefs/list-briefs';
import { listRevisions } from '../briefs/list-revisions';
import { revertBrief } from '../briefs/revert-brief';
import { reviseBrief } from '../briefs/revise-brief';
import { getBriefDetail } from '../overview/get-brief-detail';
import { getBriefGraph } from '../overview/get-brief-graph';
import { getDaemonDetail } from '../overview/get-daemon-detail';
import { getLineageGraph } from '../overview/get-lineage-graph';
import { getSignalDetail } from '../overview/get-signal-detail';
import { listFleet } from '../overview/list-fleet';
import { listGenerations } from '../overview/list-generations';
import { listSignalRows } from '../overview/list-signal-rows';
import { listSweepRows } from '../overview/list-sweep-rows';
import { getSignal } from '../signals/get-signal';
import { sendSignal } from '../signals/send-signal';
import { runSweep } from '../sweep/run-sweep';
import { createTask } from '../tasks/create-task';
import { mutation, query } from './procedures';

/** What the screens of briefs, signals and daemons call. */
export const fleet = {
  briefs: {
    list: query(listBriefs),
    get: query(getBriefDetail),
    graph: query(getBriefGraph),
    revisions: query(listRevisions),
    create: mutation(createBrief),
    revise: mutation(reviseBrief),
    revert: mutation(revertBrief),
    addTask: mutation(createTask),
  },
  signals: {
    rows: query(listSignalRows),
    get: query(getSignalDetail),
    values: query(getSignal),
    send: mutation(sendSignal),
  },
  sweeps: { list: query(listSweepRows), run: mutation(runSweep) },
  daemons: {
    fleet: query(listFleet),
    get: query(getDaemonDetail),
    generations: query(listGenerations),
    lineage: query(getLineageGraph),
  },
};
