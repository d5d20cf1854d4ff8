import { before } from '../../platform/clock';
import type { Services } from '../../platform/context';
import { repeat } from '../../platform/repeat';
import { noteUptime } from './liveness';
import { sweep } from './pass';

/** Starts the scheduled sweep. The function returned stops it. */
export async function scheduleSweep(services: Services): Promise<() => Promise<unknown>> {
  const { settings, log } = services;
  await noteUptime(services);
  await sweepIfDue(services);
  const stops = [
    // On a timer of its own, so that a long pass is not mistaken for an outage.
    repeat(Math.min(settings.sweepIntervalMs, 5000), () => noteUptime(services), log, 'Showing life'),
    repeat(settings.sweepIntervalMs, (stopping) => sweepIfDue(services, stopping), log, 'The sweep'),
  ];
  return () => Promise.all(stops.map((stop) => stop()));
}

/**
 * Every server process calls this. Only the one whose update of the last sweep time succeeds runs the pass, so no
 * leader has to be elected.
 */
async function sweepIfDue(services: Services, stopping?: AbortSignal): Promise<void> {
  const now = services.clock.now();
  const { count } = await services.db.liveness.updateMany({
    where: { sweptAt: { lte: before(now, 0.9 * services.settings.sweepIntervalMs) } },
    data: { sweptAt: now },
  });
  if (count > 0) await sweep(services, 'schedule', stopping);
}
