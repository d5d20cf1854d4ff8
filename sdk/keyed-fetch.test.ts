import { createServer, request } from 'node:http';
import { text } from 'node:stream/consumers';
import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { describe, expect } from 'vitest';
import { protocols } from '../server/provenance/gateway/testing/protocols';
import { startUpstream } from '../server/provenance/gateway/testing/upstream';
import { gate, test as base } from './testing/fixtures';

const test = base.extend({
  async upstream({}, use) {
    const upstream = await startUpstream();
    await use(upstream);
    upstream.close();
  },
  environment: ({ upstream }, use) => use({ SIGNALBOX_UPSTREAM_MOCK_URL: upstream.url }),

  /** Stands before the gateway. Each of `faults` meets one request: `refuse` it, `lose` its answer, or `cut` that. */
  async proxy({ box }, use) {
    const proxy = { keys: [], faults: [], url: '' };
    const server = createServer((incoming, outgoing) => {
      const { method, headers, url } = incoming;
      proxy.keys.push(headers['idempotency-key']);
      const fault = proxy.faults.shift();
      if (fault === 'refuse') return void outgoing.writeHead(502, { 'retry-after-ms': '1' }).end();
      const onward = request(box.url + url, { method, headers, agent: false }, async (answer) => {
        const body = await text(answer);
        if (fault === 'lose') return outgoing.destroy();
        outgoing.writeHead(answer.statusCode, answer.headers);
        if (fault === 'cut') outgoing.write(body.slice(0, 10), () => outgoing.destroy());
        else outgoing.end(body);
      });
      incoming.pipe(onward);
    });
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    proxy.url = `http://127.0.0.1:${server.address().port}`;
    await use(proxy);
    server.close();
    server.closeAllConnections();
  },

  /** Both clients, made from a running attempt, and reaching the gateway through the proxy. */
  async sdks({ box, start, proxy }, use) {
    const [running, done] = [gate(), gate()];
    await box.task();
    await start({ run: (attempt) => (running.open(attempt), done.opened) });
    const attempt = await running.opened;
    const options = (provider) => {
      const given = attempt.gateway(provider, 'mock');
      return { ...given, baseURL: given.baseURL.replace(box.url, proxy.url) };
    };
    await use({ openai: new OpenAI(options('openai')), anthropic: new Anthropic(options('anthropic')) });
    done.open();
  },
});

describe.for(['chat', 'messages'])('%s', (name) => {
  const { create, textOf, deltaOf } = protocols[name];
  const ask = async (sdks, options = {}) => textOf(await create(sdks, 'Hello', {}, options));

  test.for(['lose', 'cut'])(
    "a call's retry keeps its key, and is not sampled again (%s)",
    async (fault, { sdks, proxy, upstream }) => {
      proxy.faults.push(fault, 'refuse');
      expect(await ask(sdks)).toBe('Answer number 1');
      expect(proxy.keys).toEqual(Array(3).fill(proxy.keys[0]));
      expect(upstream.calls).toHaveLength(1);
    },
  );

  test('a call whose first request never arrived gets a sample of its own', async ({ sdks, proxy, box }) => {
    expect(await ask(sdks)).toBe('Answer number 1');
    await box.restart();
    proxy.faults.push('refuse');
    expect(await ask(sdks)).toBe('Answer number 2');
    expect(proxy.keys[1]).not.toBe(proxy.keys[0]);
    expect(proxy.keys[2]).toBe(proxy.keys[1]);
  });

  test('identical calls that all lose their answers are each sampled once', async ({
    sdks,
    proxy,
    upstream,
  }) => {
    proxy.faults.push('lose', 'lose', 'lose');
    const answers = await Promise.all([ask(sdks), ask(sdks), ask(sdks)]);
    expect(answers.sort()).toEqual(['Answer number 1', 'Answer number 2', 'Answer number 3']);
    expect(upstream.calls).toHaveLength(3);
  });

  test('a stream is keyed too', async ({ sdks, proxy }) => {
    proxy.faults.push('lose');
    let heard = '';
    for await (const event of await create(sdks, 'Hello', { stream: true })) heard += deltaOf(event) || '';
    expect(heard).toBe('Answer number 1');
  });

  test("the caller's own key stands", async ({ sdks, proxy }) => {
    await ask(sdks, { headers: { 'Idempotency-Key': 'mine' } });
    expect(proxy.keys).toEqual(['mine']);
  });
});
