import { Webhook } from 'standardwebhooks';
import { expect } from 'vitest';
import { watchFindings } from '../watch-findings';
import { ask, passes, send, test } from './testing/fixtures';

async function sendAfter(box, ms) {
  await box.advance(ms);
  await send(box);
}

test('a message is retried with its id and bytes, through a restart, and a redirect is not followed', async ({
  box,
  receiver,
}) => {
  const { id, secret } = await box.post('/alerts', { url: receiver.url });
  receiver.script.push([500], [307, { location: '/elsewhere' }]);
  await ask(box);
  await passes(box);
  expect(await box.list('/alerts')).toMatchObject([
    { pendingCount: 1, lastMessage: { state: 'pending', error: 'It answered 500 Internal Server Error.' } },
  ]);

  await box.restart();
  for (const ms of [2000, 10_000, 3_600_000]) await sendAfter(box, ms);
  expect(receiver.received).toHaveLength(3);
  expect(
    new Set(receiver.received.map(({ path, body, headers }) => path + headers['webhook-id'] + body)).size,
  ).toBe(1);
  for (const { body, headers } of receiver.received) new Webhook(secret).verify(body, headers);
  expect(await box.list(`/alerts/${id}/messages`)).toMatchObject([
    { state: 'delivered', tries: 3, error: null },
  ]);
});

test('"cleared" waits for "opened", and no other finding waits for either', async ({ box, receiver }) => {
  await box.post('/alerts', { url: receiver.url });
  receiver.script.push(...Array(5).fill([400]));
  const task = await ask(box);
  await passes(box);
  for (const ms of [2000, 10_000, 30_000, 120_000]) await sendAfter(box, ms);
  await box.act('cancel', { taskIds: [task.id] });
  await ask(box, 'Whose key?');
  await passes(box, 3);
  await sendAfter(box, 300_000);

  expect(
    receiver.received.slice(5).map(({ json }) => [json.type, /ledger|key/.exec(json.data.summary)[0]]),
  ).toEqual([
    ['finding.opened', 'key'],
    ['finding.opened', 'ledger'],
    ['finding.cleared', 'ledger'],
  ]);
});

test.for([
  ['in seconds', () => '600'],
  ['as a date', () => new Date(Date.now() + 600_000).toUTCString()],
])('Retry-After %s quiets the whole destination', async ([, retryAfter], { box, receiver }) => {
  await box.post('/alerts', { url: receiver.url });
  await ask(box);
  await ask(box, 'Whose key?');
  receiver.script.push([429, { 'retry-after': retryAfter() }]);
  await passes(box);
  await sendAfter(box, 400_000);
  expect(receiver.received).toHaveLength(1);
  await sendAfter(box, 200_000);
  expect(receiver.received).toHaveLength(3);
});

test('410 turns a destination off, until a test succeeds', async ({ box, receiver }) => {
  const { id } = await box.post('/alerts', { url: receiver.url });
  receiver.script.push([410]);
  await ask(box);
  await ask(box, 'Whose key?');
  await passes(box, 5);
  await sendAfter(box, 10_000);
  expect(receiver.received).toHaveLength(1);
  expect(await box.list('/alerts')).toMatchObject([{ disabledAt: expect.any(String), pendingCount: 0 }]);

  await box.post(`/alerts/${id}/test`);
  await passes(box);
  expect(receiver.types().slice(1)).toEqual(['alert.test', 'finding.opened', 'finding.opened']);
});

test('a message is given up after eleven tries, and a finding that is still open is announced anew', async ({
  box,
  receiver,
}) => {
  const { id } = await box.post('/alerts', { url: receiver.url });
  receiver.script.push(...Array(20).fill([503]));
  await ask(box);
  await passes(box);
  for (let round = 0; round < 15; round++) await sendAfter(box, 13 * 3_600_000);
  expect(receiver.received).toHaveLength(11);
  expect(await box.list(`/alerts/${id}/messages`)).toMatchObject([
    { state: 'failed', tries: 11, nextTryAt: null },
  ]);
  expect(await box.list('/alerts')).toMatchObject([{ undelivered: { state: 'failed' } }]);

  receiver.script.length = 0;
  await passes(box, 4);
  const again = receiver.received.slice(11).filter(({ json }) => json.data.cause === 'question');
  expect(again).toMatchObject([{ json: { type: 'finding.opened' } }]);
});

test('a try that stalls is taken over when its lease ends, and its late failure changes nothing', async ({
  box,
  receiver,
}) => {
  const { id } = await box.post('/alerts', { url: receiver.url });
  let answer;
  receiver.script.push(new Promise((resolve) => (answer = resolve)));
  await ask(box);
  await passes(box, 1);
  await box.advance(10);
  await watchFindings(box.services, 0);
  const stalled = send(box);
  await expect.poll(() => receiver.received).toHaveLength(1);

  await send(box);
  expect(receiver.received).toHaveLength(1);
  await sendAfter(box, 30_000);
  answer([500]);
  await stalled;
  expect(await box.list(`/alerts/${id}/messages`)).toMatchObject([
    { state: 'delivered', tries: 2, error: null },
  ]);
});

test('a test that succeeds does not hide an alert that is still undelivered', async ({ box, receiver }) => {
  const { id } = await box.post('/alerts', { url: receiver.url });
  receiver.script.push([500]);
  await ask(box);
  await passes(box);
  expect((await box.post(`/alerts/${id}/test`)).state).toBe('delivered');
  expect(await box.list('/alerts')).toMatchObject([
    { undelivered: { type: 'finding.opened', state: 'pending', error: expect.stringContaining('500') } },
  ]);

  await sendAfter(box, 2000);
  expect(await box.list('/alerts')).toMatchObject([{ undelivered: null }]);
});

test('two destinations on one host have different names', async ({ box, receiver }) => {
  const add = (path, name) => box.send('POST', '/alerts', { url: new URL(path, receiver.url).href, name });
  for (const path of ['/a', '/b']) await add(path);
  await add('/c', 'On call');
  expect((await add('/d', 'On call')).status).toBe(409);

  const names = (await box.list('/alerts')).map(({ name }) => name);
  expect([new Set(names).size, names[2]]).toEqual([3, 'On call']);
});
