import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packageRoot } from '../../platform/package-root';
import { serverUrl } from '../postgres';

const slow = { timeout: 300_000 };

const simulate = (cwd, ...args) =>
  execa({
    cwd,
    preferLocal: true,
    reject: false,
    all: true,
  })`tsx server/testing/simulation/main.ts --seed 1 ${args}`;

test('the promises hold through a storm of faults, and all settles afterwards', slow, async () => {
  expect((await simulate(packageRoot, '--steps', '1000')).all).toBe(
    '1000 steps from seed 1 kept every promise.',
  );
});

test.runIf(serverUrl)('they hold when six lanes race', slow, async () => {
  const { all } = await simulate(packageRoot, '--steps', '1000', '--lanes', '6');
  expect(all).toBe('1000 steps from seed 1 kept every promise.');
});

/** The classic faults, as edits of the source, each with the complaint that it must draw. */
const faults = {
  'promotion by scan': [
    'A scan released it',
    [
      'engine/sweep/expire-waits.ts',
      'async run(tx, batch) {',
      `async run(tx, batch) {
        const [rows, settling] = [await import('../transitions/task-rows'), await import('../transitions/settle-tasks')];
        const tripped = await rows.lockTasksWhere(tx, Prisma.sql\`"blockCause" = 'breaker'\`);
        await settling.resettleTasks(tx, tripped, (_, holds) => !holds.openDependency);`,
    ],
  ],
  'keys counted before commit': [
    'only if, its turn committed',
    ['engine/turns/stage-call.ts', ', OR: [{ ok: true }, { turnId: id }]', ''],
  ],
  'a write without the fence': [
    'not ended exactly once',
    [
      'engine/transitions/fence.ts',
      'if (attempt.outcome === null) return attempt;',
      `if (attempt.outcome === null || call === 'complete') return attempt;`,
    ],
    ['engine/transitions/end-attempts.ts', 'stored.outcome IS NULL', 'true'],
  ],
  'a claim that does not wait for the last runner': [
    'two runners at once',
    ['engine/transitions/let-go.ts', 'if (until > tx.now)', 'if (false)'],
  ],
  'an acknowledgement apart from its ending': [
    'lost with a refused ending',
    [
      'engine/attempts/ending.ts',
      '(tx) => reportedLate(tx, ctx.principal, [id])',
      `async (tx) => {
        await reportedLate(tx, ctx.principal, [id]);
        const { acknowledgeUsed } = await import('../transitions/acknowledge');
        if (outcome === 'completed') await acknowledgeUsed(tx, [{ attempt, ...details(attempt, tx) }]);
      }`,
    ],
  ],
};

test.for(Object.keys(faults))('the simulation catches %s', slow, async (name, { onTestFinished }) => {
  const [complaint, ...edits] = faults[name];
  const copy = mkdtempSync(join(tmpdir(), 'signalbox-test-'));
  onTestFinished(() => rmSync(copy, { recursive: true }));
  for (const path of ['server', 'package.json'])
    cpSync(join(packageRoot, path), join(copy, path), { recursive: true });
  for (const path of ['prisma', 'node_modules']) symlinkSync(join(packageRoot, path), join(copy, path));
  for (const [file, sound, faulty] of edits) {
    const source = readFileSync(join(copy, 'server', file), 'utf8');
    expect(source).toContain(sound);
    writeFileSync(join(copy, 'server', file), source.replace(sound, faulty));
  }

  const { exitCode, all } = await simulate(copy, '--steps', '3000');
  expect(all).toMatch(new RegExp(`${complaint}[^]*Seed \\d+ failed`));
  expect(exitCode).toBe(1);
});
