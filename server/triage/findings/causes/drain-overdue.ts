import { isAlive } from '../../../model/daemon';
import { shortLine } from '../../../model/words';
import type { Root, Rule } from '../rule';
import { age, named } from '../words';

export const drainOverdue: Rule = (snapshot) =>
  snapshot.daemons.flatMap((daemon): Root[] => {
    const { name, drainingSince: since, drainDeadlineAt, drainReason } = daemon;
    const held = snapshot.heldBy.get(name);
    if (!since || !held || !isAlive(daemon)) return [];
    if (snapshot.ageMs(since) <= snapshot.thresholds.drainOverdueMs) return [];
    return [
      {
        subject: name,
        summary: `${name} has been draining for ${age(snapshot, since)}, and still waits for ${named(held)}`,
        evidence: [
          drainReason && `It was drained because: ${shortLine(drainReason)}`,
          !drainDeadlineAt && 'The drain has no deadline.',
        ],
        since,
        tasks: [],
        daemons: [daemon],
        remedies: [
          { label: 'Revoke the rest now', on: 'daemon', action: { type: 'drain', deadlineMs: 0 } },
          { label: `Resume ${name}`, on: 'daemon', action: { type: 'resume' } },
        ],
      },
    ];
  });
