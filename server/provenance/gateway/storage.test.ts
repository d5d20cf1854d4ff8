import { createHash } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { decodeTime } from 'ulid';
import { expect } from 'vitest';
import { newId } from '../../platform/ids';
import { readSharedText, shareTexts } from '../spans/shared-texts';
import { startAgent } from './testing/agent';
import { test } from './testing/fixtures';
import { protocols } from './testing/protocols';

const dayMs = 86_400_000;
/** Words that do not compress away, and are the same in every run. */
const prose = (seed, length = 8192) =>
  createHash('shake256', { outputLength: length })
    .update(String(seed))
    .digest('base64')
    .replace(/[+/0-9]/g, ' ')
    .slice(0, length);

async function backupBytes(box) {
  const response = await fetch(`${box.url}/api/v1/backup`, {
    headers: { authorization: `Bearer ${box.adminToken}` },
  });
  return gunzipSync(await response.arrayBuffer()).length;
}

const inputOf = async (box, spanId) =>
  (await box.get(`/spans/${spanId}?whole=input`)).contents?.input.map(({ text }) => text);

test('sixty calls take less than four times their conversation, though marks move and old turns are trimmed', async ({
  agent,
  upstream,
  box,
}) => {
  const tools = Array.from({ length: 10 }, (_, tool) => ({
    name: `tool${tool}`,
    description: prose(-tool, 2000),
  }));
  const [turns, sent] = [[], []];
  const empty = await backupBytes(box);
  for (let call = 0; call < 60; call++) {
    const [asked, answered] = [
      call % 3 ? prose(call, 6144) : `${call} ${'same '.repeat(1228)}`,
      prose(call + 0.5, 2048),
    ];
    turns.push({ role: 'user', content: [{ type: 'document', title: asked }] });
    const kept = turns.slice(call > 30 ? 2 * (call - 30) : 0);
    const marked = {
      role: 'user',
      content: [{ type: 'document', title: asked, cache_control: { type: 'ephemeral' } }],
    };
    const body = JSON.stringify({ model: 'mock-1', tools, messages: [...kept.slice(0, -1), marked] });
    upstream.plan((call) => call.send(200, protocols.messages.plain(answered)));
    const { headers } = await agent.ask({}, { path: '/v1/messages', body });
    sent.push({ spanId: headers.get('signalbox-span'), messages: JSON.parse(body).messages });
    turns.push({ role: 'assistant', content: answered });
  }

  expect(((await backupBytes(box)) - empty) / (60 * 8192)).toBeLessThan(4);
  for (const { spanId, messages } of [sent[0], sent[29], sent[59]]) {
    const texts = messages.map(({ content }) =>
      Array.isArray(content) ? JSON.stringify(content[0]) : content,
    );
    expect(await inputOf(box, spanId)).toEqual(texts);
  }
});

test('any text comes back as it was stored', async ({ box }) => {
  const task = await box.task();
  const Part = fc.tuple(fc.constantFrom('a', '😀', 'é\n', '{"role":"', prose(1, 700)), fc.nat(6000));
  await fc.assert(
    fc.asyncProperty(fc.array(Part, { maxLength: 5 }), async (parts) => {
      const text = parts.map(([part, times]) => part.repeat(times / (part.length > 9 ? 50 : 1))).join('');
      const shared = await shareTexts(box.db, task.id, { text });
      expect(await readSharedText(box.db, task.id, shared.text)).toBe(text);
    }),
    { seed: 7, numRuns: 25 },
  );
});

test("retention frees a task's conversation with the last call that needs it", async ({ box, upstream }) => {
  const now = box.services.clock.now();
  await box.advance(decodeTime(newId('task', now).slice(4).toUpperCase()) - now.getTime());
  const [finished, open] = [await startAgent(box), await startAgent(box)];
  const ask = async (agent) => (await agent.ask({}, { prompt: prose(1) })).headers.get('signalbox-span');
  const [early, ofOpen] = [await ask(finished), await ask(open)];
  // This call is recorded after its attempt has ended, and so outlives the first.
  const held = upstream.hold();
  const asked = ask(finished);
  await held;
  await box.end(finished.claim, 'complete');
  await box.advance(dayMs);
  const late = await asked;
  const prune = async () => (await box.post('/retention/run')).lastPass.deleted;

  await box.advance(29.5 * dayMs);
  expect(await prune()).toMatchObject({ spanContents: 1, textPieces: 0 });
  expect([await inputOf(box, early), await inputOf(box, late)]).toEqual([undefined, [prose(1)]]);
  await box.advance(dayMs);
  expect((await prune()).textPieces).toBeGreaterThan(0);
  expect(await box.db.textPiece.count({ where: { taskId: finished.task.id } })).toBe(0);
  expect(await inputOf(box, ofOpen)).toEqual([prose(1)]);
});

test('a call that was stored whole reads the same as one in pieces', async ({ agent, box }) => {
  const spanId = (await agent.ask({}, { prompt: prose(1) })).headers.get('signalbox-span');
  const read = async () => (await box.get(`/spans/${spanId}?whole=attributes`)).contents;
  const inPieces = await read();

  const { shared, ...body } = (await box.db.spanContent.findFirst()).body;
  expect(Object.keys(shared)).toEqual(['gen_ai.input.messages']);
  await box.db.spanContent.updateMany({ data: { body: { ...body, attributes: inPieces.attributes } } });
  await box.db.textPiece.deleteMany();
  expect(await read()).toEqual(inPieces);
});
