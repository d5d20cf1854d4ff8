import { expect } from 'vitest';
import { test as base } from '../../../testing/box';

export const minutes = 60_000;

export const test = base.extend({
  async triage({ box }, use) {
    const all = () => box.list('/findings');
    await use({
      all,
      /** The one finding that there is. */
      async only(cause) {
        const findings = await all();
        expect(findings.map((finding) => finding.cause)).toEqual([cause]);
        return findings[0];
      },
      expectNone: async () => expect((await all()).map(({ summary }) => summary)).toEqual([]),
      /** Applies a remedy, by default the best, and expects it to go through on every target. */
      async press({ remedies }, label = remedies[0].label) {
        const { action } = remedies.find((remedy) => remedy.label.startsWith(label));
        const report = await box.post('/actions', { ...action, reason: 'Fixed' });
        expect(new Set(report.results.map(({ outcome }) => outcome))).toEqual(new Set(['applied']));
        return report;
      },
      /** Time passes, these daemons show life, and the sweep runs. */
      async pass(ms, ...alive) {
        await box.advance(ms);
        for (const daemon of alive) await box.heartbeat(daemon);
        await box.sweep();
      },
      why: ({ id }) => box.get(`/tasks/${id}/why`),
    });
  },
});
