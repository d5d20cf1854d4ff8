import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { createApp } from '../../http/app';
import { closeApp, listen } from '../../main';
import { Hints } from '../../platform/hints';
import { test as base } from '../../testing/box';
import { startUpstream } from './upstream';

export const upstreamKey = 'sk-the-upstreams-own-key';
export const retry = (count = 1) => ({ 'x-stainless-retry-count': String(count) });
export const keyed = (key) => ({ 'idempotency-key': key });

/** A running attempt, and the ways in which its agent can reach the upstream `mock`. */
export async function startAgent(server, task = undefined) {
  task ??= await server.task();
  const claim = await server.claim(await server.daemon(task.id));
  const baseURL = `${server.url}/gateway/mock`;

  /** By hand, so that a test chooses the headers. */
  const open = (
    headers = {},
    { prompt = 'Hello', stream, path = '/v1/chat/completions', url = server.url, ...init } = {},
  ) =>
    fetch(`${url}/gateway/mock${path}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${claim.token}`, 'content-type': 'application/json', ...headers },
      body: JSON.stringify({ model: 'mock-1', stream, messages: [{ role: 'user', content: prompt }] }),
      ...init,
    });

  return {
    task,
    claim,
    open,
    async ask(...request) {
      const response = await open(...request);
      const { status, headers } = response;
      const body = await response.text();
      const number = Number(/(?:number|") (\d+)"/.exec(body)?.[1]);
      return { status, headers, body, number, decision: headers.get('signalbox-decision') };
    },
    /** With their own retries, as they come. */
    sdks: (options = {}) => ({
      openai: new OpenAI({ baseURL: `${baseURL}/v1`, apiKey: claim.token, ...options }),
      anthropic: new Anthropic({ baseURL, apiKey: claim.token, authToken: null, ...options }),
    }),
    calls: async () =>
      (await server.trace(task)).filter(({ kind }) => kind === 'model.called').map(({ data }) => data),
  };
}

/** Answers with a function that resolves once a retry is waiting for the latest call. */
export async function watchForJoin(box, hints = box.services.hints) {
  const { id } = await box.db.modelCall.findFirstOrThrow({ orderBy: { startedAt: 'desc' } });
  const watch = hints.watch([`joined:${id}`]);
  return async () => {
    await watch.wait(100_000, new AbortController().signal);
    watch.close();
  };
}

export const test = base.extend({
  async upstream({}, use) {
    const upstream = await startUpstream();
    await use(upstream);
    upstream.close();
  },
  settings: {},
  environment: ({ upstream, settings }, use) =>
    use({ SIGNALBOX_UPSTREAM_MOCK_URL: upstream.url, SIGNALBOX_UPSTREAM_MOCK_KEY: upstreamKey, ...settings }),
  async agent({ box, upstream }, use) {
    await use(await startAgent(box));
    // Or the server would wait for the calls that are still held.
    upstream.close();
  },
  /** A second server, which shares the database and nothing else: not even hints. */
  async twin({ box }, use) {
    const services = { ...box.services, hints: new Hints(), settings: { ...box.services.settings, port: 0 } };
    const app = await createApp(services);
    await use({ url: await listen(app, services), hints: services.hints });
    await closeApp(app);
  },
});
