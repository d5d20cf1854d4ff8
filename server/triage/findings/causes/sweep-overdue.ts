import { shortLine } from '../../../model/words';
import type { Rule } from '../rule';
import { age } from '../words';

export const sweepOverdue: Rule = (snapshot) => {
  const { sweptAt, resumedAt, sweepError } = snapshot;
  // A server that has just come back has not missed the passes of its outage.
  const since = sweptAt && (!resumedAt || sweptAt > resumedAt) ? sweptAt : resumedAt;
  if (!since || snapshot.ageMs(since) <= snapshot.sweepOverdueMs) return [];
  return [
    {
      subject: '',
      summary: `No sweep has finished for ${age(snapshot, since)}, so lost daemons and stale signals go unnoticed`,
      evidence: [sweepError && `The last pass failed: ${shortLine(sweepError)}`],
      since,
      tasks: [],
      remedies: [],
      advice: {
        text: "Press Sweep now on the Signals screen, and read the server's log if that fails.",
        command: null,
      },
    },
  ];
};
