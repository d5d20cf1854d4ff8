import { expect } from 'vitest';
import { createApp } from '../../../api/http/app';
import { closeApp, listen } from '../../../main';
import { Hints } from '../../../platform/hints';
import { test as base } from '../../../testing/box';
import { startAgent } from './agent';
import { startUpstream } from './upstream';

export const upstreamKey = 'sk-the-upstreams-own-key';
export const retry = (count = 1) => ({ 'x-stainless-retry-count': String(count) });
export const keyed = (key) => ({ 'idempotency-key': key });

/** Answers with a function that resolves once a retry is waiting for the latest call. */
export async function watchForJoin(box, hints = box.services.hints) {
  const { id } = await box.db.modelCall.findFirstOrThrow({ orderBy: { startedAt: 'desc' } });
  const watch = hints.watch([`joined:${id}`]);
  return async () => {
    await watch.wait(100_000, new AbortController().signal);
    watch.close();
  };
}

/** Sends a request, and hangs up once the upstream has it. Answers with the upstream's call, still unanswered. */
export async function abandon({ agent, upstream, box }, headers = {}, request = {}) {
  const [held, connection] = [upstream.hold(), new AbortController()];
  const answer = agent.ask(headers, { ...request, signal: connection.signal }).catch(() => {});
  const call = await held;
  connection.abort();
  await answer;
  if (!headers['idempotency-key']) await seenAbandoned(box);
  return call;
}

/** An SDK pauses before it retries, and in that time the server notices the hang-up. */
export const seenAbandoned = (box) =>
  expect.poll(() => box.db.modelCall.count({ where: { abandoned: true } })).toBeGreaterThan(0);

/** A call that was answered and recorded after its client had left. */
export async function abandonAnswered(fixtures, headers = {}, request = {}) {
  const before = (await fixtures.agent.calls()).length;
  (await abandon(fixtures, headers, request)).answer();
  await expect.poll(fixtures.agent.calls).toHaveLength(before + 1);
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
