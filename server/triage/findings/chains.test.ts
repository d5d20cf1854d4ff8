import { expect } from 'vitest';
import { test } from './testing/fixtures';

/** Runs tasks that each spawn the next and complete. `step` gives the next one's fields and this one's result. */
async function chain(box, daemon, length, step) {
  for (let n = 1; n <= length; n++) {
    const [claim, { result, laterMs = 0, ...fields }] = [await box.claim(daemon), step(n)];
    const notBefore = new Date(+box.services.clock.now() + laterMs);
    await box.as(claim.token).task({ title: `Check ${n}`, notBefore, ...fields });
    await box.end(claim, 'complete', { result });
    if (laterMs) await box.advance(laterMs);
  }
}

const same = () => ({ result: { status: 'pending' } });

test('a chain with one result is a loop from the twentieth, and its remedy ends it however far it has got', async ({
  box,
  triage,
}) => {
  const daemon = await box.daemon();
  await box.task({ title: 'Check 0' });
  await chain(box, daemon, 19, same);
  await triage.expectNone();
  await chain(box, daemon, 1, same);
  const finding = await triage.only('crash_loop');
  expect(finding.evidence[0]).toBe('The last 20 all returned {"status": "pending"}');

  const { action } = finding.remedies[0];
  const preview = await box.act(action.type, { ...action, dryRun: true });
  const expectedVersions = Object.fromEntries(
    preview.results.map(({ targetId, version }) => [targetId, version]),
  );
  await chain(box, daemon, 2, same);
  await box.as((await box.claim(daemon)).token).task({ title: 'Check 23' });
  expect((await box.act(action.type, { ...action, expectedVersions })).summary).toBe('Cancelled 2 tasks.');
  expect(await box.db.task.count({ where: { state: { notIn: ['done', 'cancelled'] } } })).toBe(0);
});

test.for([
  ['whose results differ', (n) => ({ result: n })],
  ['that pages through its payloads and returns nothing', (n) => ({ payload: { page: n } })],
  ['that polls', () => ({ ...same(), laterMs: 300_000 })],
])('a chain %s is none', async ([, step], { box, triage }) => {
  const daemon = await box.daemon();
  await box.task({ title: 'Check 0' });
  await chain(box, daemon, 22, step);
  await triage.pass(0, daemon);
  await triage.expectNone();
});
