import { isAlive } from '../../../model/daemon';
import { duration } from '../../../model/text';
import type { Rule } from '../rule';
import { ago } from '../words';

export const daemonFlapping: Rule = (snapshot) =>
  snapshot.daemons
    .filter(
      ({ starts, drainingSince }) => starts >= snapshot.thresholds.flappingGenerations && !drainingSince,
    )
    .map((daemon) => ({
      subject: daemon.name,
      summary: `${daemon.name} has started ${daemon.starts} times in ${duration(snapshot.thresholds.flappingWindowMs)}`,
      evidence: [
        `Generation ${daemon.generation}${daemon.host ? ` on ${daemon.host}` : ''} was last seen ${ago(snapshot, daemon.lastSeenAt)}.`,
      ],
      since: daemon.firstStartAt ?? snapshot.now,
      tasks: [],
      daemons: [daemon],
      remedies: isAlive(daemon)
        ? [{ label: `Drain ${daemon.name}`, on: 'daemon', action: { type: 'drain' } }]
        : [],
      advice: {
        text: "Read its supervisor's log. Either it crashes and is restarted, or two processes share the name and replace each other.",
        command: null,
      },
    }));
