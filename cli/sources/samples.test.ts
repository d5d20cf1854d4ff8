// Files that other programs wrote, with known answers. They are not part of the project, so these run only
// where a folder of them lies beside the checkout.
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { test } from '../testing/fixtures';
import { root } from '../testing/processes';

const samples = join(root, '../shared/samples');

async function doctor(sandbox, path, ...flags) {
  const copy = join(sandbox.home, path.replace('/', '-'));
  cpSync(join(samples, path), copy);
  return JSON.parse((await sandbox.run(['doctor', copy, '--json', ...flags])).stdout);
}

describe.runIf(existsSync(samples))('the sample', () => {
  test.for([
    [
      'healthy-and-stuck.db',
      '2026-08-19T12:00:00Z',
      {
        question: ['t_6ec9d286', 't_c2ce6f44'],
        breaker_open: ['t_0741c7a8', 't_63ca828d'],
        lease_expired: ['t_442e3d43', 't_cd447e35'],
        guarded: ['t_7204e52d'],
        no_daemon: ['t_c324c985', 't_c4647159'],
      },
    ],
    [
      'crash-loop.db',
      '2026-05-21T12:00:00Z',
      {
        crash_loop: ['t_0e7a269f', 't_15ba2bdd', 't_177219d3', 't_5c6e4337', 't_d95bafc8'],
        question: ['t_f2a4d27b'],
      },
    ],
    ['legacy-v0.12.db', '2026-05-01T12:12:00Z', { breaker_open: ['t_97b75092'] }],
  ])('board %s has exactly its stuck tasks', async ([name, asOf, expected], { sandbox }) => {
    const { findings } = await doctor(sandbox, `hermes/${name}`, '--as-of', asOf);
    const stuck = {};
    for (const { cause, taskIds } of findings)
      for (const id of taskIds) stuck[cause] = [...(stuck[cause] ?? []), id].sort();
    expect(stuck).toEqual(expected);
  });

  test.for([
    ['spiral.json', 4, 3, ['rollback_spiral']],
    ['spiral-fixed.json', 1, 0, []],
    ['true-duplicate.json', 1, 0, []],
    ['format-limit.json', 4, 0, ['rollback_limit']],
    ['subagent.json', 3, 1, ['rollback_spiral']],
  ])(
    'log %s has %i rollbacks, of which %i false duplicates',
    async ([name, count, falseCount, causes], { sandbox }) => {
      const { findings, rollbacks } = await doctor(sandbox, `mirothinker/${name}`);
      expect(findings.map(({ cause }) => cause)).toEqual(causes);
      expect(rollbacks).toHaveLength(count);
      expect(rollbacks.filter(({ falseDuplicate }) => falseDuplicate)).toHaveLength(falseCount);
    },
  );

  const says = (input, output) => ({
    contents: { input: input.map((text) => ({ text })), output: output.map((text) => ({ text })) },
  });
  test.for([
    ['decimal-ids.otlp.json', [{ id: '5ce0e9a56015fec5aadfa328ae398115-ab54a98ceb1f0ad2' }]],
    [
      'any-agent-contents.otlp.json',
      [
        { kind: 'model', ...says([], ['Four']) },
        { tool: 'add', ...says(['{"a":2,"b":2}'], ['4']) },
      ],
    ],
    [
      'claude-code-span-names.otlp.json',
      [
        says(['Count the files'], []),
        { inputTokens: 3010, cachedInputTokens: 3000, outputTokens: 20 },
        { kind: 'tool', tool: 'Bash', ...says(['ls'], []) },
      ],
    ],
    ['jaeger-download.json', [{ durationMs: 1, service: 's' }]],
    ['flat-span-list.json', [{ kind: 'model', inputTokens: 5 }]],
  ])('file %s gives its spans', async ([name, expected], { box }) => {
    await box.post(`/sources?name=${name}`, readFileSync(join(samples, 'spans', name), 'utf8'));
    const [trace] = await box.list('/traces');
    const spans = await box.list(`/traces/${trace.id}/spans`);
    expect(await Promise.all(spans.map(({ id }) => box.get(`/spans/${id}`)))).toMatchObject(expected);
  });

  test.for([
    ['spec-example.json', 1, 1],
    ['langchain-retrieval.json', 18, 0],
    ['tempo-export.json', 86, 9],
  ])('export %s has %i spans, of which %i lack their parent', async ([name, spanCount, orphans], { box }) => {
    await box.post(`/sources?name=${name}`, readFileSync(join(samples, 'otlp', name), 'utf8'));
    const [trace] = await box.list('/traces');
    const spans = await box.list(`/traces/${trace.id}/spans?limit=100`);
    const ids = new Set(spans.map(({ id }) => id));
    expect(spans).toHaveLength(spanCount);
    expect(spans.filter(({ parentId }) => parentId && !ids.has(parentId))).toHaveLength(orphans);
  });
});
