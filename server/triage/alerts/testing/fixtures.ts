import { test as base } from '../../../../cli/testing/fixtures';
import { watchFindings } from '../../watch-findings';
import { deliver, dueAlerts } from '../deliver';
import { startReceiver } from './receiver';

export const test = base.extend({
  // So that moving the clock does not make the sweep overdue, which is a finding too.
  environment: { SIGNALBOX_SWEEP_INTERVAL_MS: String(20 * 86_400_000) },
  async receiver({}, use) {
    const receiver = await startReceiver();
    await use(receiver);
    receiver.close();
  },
});

export async function send({ services }) {
  for (const id of await dueAlerts(services)) await deliver(services, id);
}

/** What the schedule does in so many intervals. Two are enough for a change to be news. */
export async function passes(box, count = 2) {
  for (let pass = 0; pass < count; pass++) {
    await box.advance(10);
    await watchFindings(box.services, 0);
    await send(box);
  }
}

/** A task that is blocked on a question, which is a finding of its own. */
export async function ask(box, reason = 'Which ledger?', fields = {}) {
  await box.sweep();
  const task = await box.task(fields);
  const daemon = await box.daemon(`asker-${task.id}`);
  await box.run(daemon, 'block', { reason });
  return task;
}
