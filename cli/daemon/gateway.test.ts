import { expect } from 'vitest';
import { startAgent } from '../../server/provenance/gateway/testing/agent';
import { keyed, retry, upstreamKey } from '../../server/provenance/gateway/testing/fixtures';
import { startUpstream } from '../../server/provenance/gateway/testing/upstream';
import { createDatabase, serverUrl } from '../../server/testing/postgres';
import { test as base } from '../testing/fixtures';
import { root } from '../testing/processes';

const test = base.extend({
  async upstream({}, use) {
    const upstream = await startUpstream();
    await use(upstream);
    upstream.close();
  },
  environment: ({ upstream }, use) =>
    use({ SIGNALBOX_UPSTREAM_MOCK_URL: upstream.url, SIGNALBOX_UPSTREAM_MOCK_KEY: upstreamKey }),
});

/** Knows nothing of Signalbox: both SDKs find their address and key in the environment. */
const unmodifiedAgent = `
  const [OpenAI, Anthropic] = [require('openai'), require('@anthropic-ai/sdk')];
  const request = { model: 'mock-1', max_tokens: 99, messages: [{ role: 'user', content: 'Hello' }] };
  new OpenAI().chat.completions.create(request).then(async ({ choices }) => {
    console.log(choices[0].message.content);
    for await (const { delta } of await new Anthropic().messages.create({ ...request, stream: true }))
      process.stdout.write(delta?.text ?? '');
  });`;

test('an unmodified agent under --gateway gets a full trace', async ({ cli, box, upstream }) => {
  const flags = ['--queue', 'work', '--cwd', root, '--gateway', 'openai=mock', '--gateway', 'anthropic=mock'];
  await cli.daemon(flags, [process.execPath, '--input-type=commonjs', '--eval', unmodifiedAgent]);
  const task = await box.task();

  await expect
    .poll(() => box.read(task))
    .toMatchObject({ result: { output: 'Answer number 1\nAnswer number 2' } });
  expect((await box.trace(task)).filter(({ kind }) => kind === 'model.called')).toMatchObject([
    {
      data: { path: '/v1/chat/completions', request: 'Hello', response: 'Answer number 1', outputTokens: 7 },
    },
    { data: { path: '/v1/messages', stream: true, response: 'Answer number 2', inputTokens: 11 } },
  ]);
  expect(upstream.calls.map(({ headers }) => headers.authorization)).toEqual(
    Array(2).fill(`Bearer ${upstreamKey}`),
  );
});

test('after a server is killed, what it answered is replayed and what it held is sampled again', async ({
  sandbox,
  upstream,
  environment,
}) => {
  const database = serverUrl && { DATABASE_URL: await createDatabase() };
  const first = await sandbox.serve({
    env: { ...environment, ...database, SIGNALBOX_SWEEP_INTERVAL_MS: '500' },
  });
  const agent = await startAgent(first, await first.task({ leaseMs: 600_000 }));
  await agent.ask(keyed('a'));
  const held = upstream.hold();
  const lost = agent.ask({}, { prompt: 'Other' }).catch((error) => error);
  await held;
  await first.kill('SIGKILL');
  expect(await lost).toBeInstanceOf(Error);

  await first.again();
  expect(await agent.ask(keyed('a'))).toMatchObject({ decision: 'replayed', number: 1 });
  expect(await agent.ask(retry(), { prompt: 'Other' })).toMatchObject({ decision: 'ambiguous', number: 3 });
  await expect
    .poll(agent.calls)
    .toContainEqual(
      expect.objectContaining({ request: 'Other', error: expect.stringContaining('server stopped') }),
    );
});

test.runIf(serverUrl)(
  'a retry joins a stream that another process is passing on',
  async ({ sandbox, upstream, environment }) => {
    const env = { ...environment, DATABASE_URL: await createDatabase() };
    const [one, other] = [await sandbox.serve({ env }), await sandbox.serve({ env })];
    const agent = await startAgent(one, await one.task({ leaseMs: 600_000 }));
    const held = upstream.hold();
    const original = agent.ask(keyed('a'), { stream: true });
    await (await held).stream();

    const joined = await agent.open(keyed('a'), { stream: true, url: other.url });
    expect(joined.headers.get('signalbox-decision')).toBe('coalesced');
    (await held).answer();
    expect(await joined.text()).toBe((await original).body);
    expect(upstream.calls).toHaveLength(1);
  },
);
