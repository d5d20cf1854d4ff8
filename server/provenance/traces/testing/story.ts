import { request, span, tokens } from '../../spans/testing/otlp';

/** A turn of an attempt, over the public API. */
export async function begin(client, claim, body = {}) {
  const turn = await client.post(`/attempts/${claim.attemptId}/turns`, body);
  return {
    ...turn,
    call: (tool, key, input) => client.post(`/turns/${turn.id}/calls`, { tool, key, arguments: input }),
    commit: (fields = {}) => client.post(`/turns/${turn.id}/commit`, fields),
    rollBack: (cause, detail = 'It broke') => client.post(`/turns/${turn.id}/rollback`, { cause, detail }),
  };
}

export async function sendSpans(client, claim, spans) {
  const [, traceId] = claim.traceparent.split('-');
  const response = await fetch(`${client.url}/v1/traces`, {
    method: 'POST',
    headers: { authorization: `Bearer ${claim.token}`, 'content-type': 'application/json' },
    body: JSON.stringify(request(spans.map((one) => ({ ...one, traceId })))),
  });
  if (!response.ok) throw new Error(await response.text());
}

/** A model call that happens now. The request takes time, so it lies apart from what follows. */
export function think(client, claim, number, input, output) {
  const now = `${Date.now() + (client.services?.clock.offsetMs ?? 0)}000000`;
  const times = { startTimeUnixNano: now, endTimeUnixNano: now };
  const attributes = {
    ...tokens(input, output),
    'gen_ai.prompt': `Prompt ${number}`,
    'gen_ai.completion': `Answer ${number}`,
  };
  return sendSpans(client, claim, [span(number, { name: 'chat', attributes, ...times })]);
}

/**
 * A wrong answer. The second attempt at `compare` has revision 2 of a brief that now has three, the result of
 * `volume` and the first attempt's failure. Its live page is refused, and it trusts an old copy.
 */
export async function wrongAnswer(client) {
  const common = { queue: 'work', retryDelayMs: 0 };
  const brief = await client.post('/briefs', {
    title: 'Choose a vendor',
    body: 'Compare the vendors.',
    tasks: [
      { ...common, ref: 'volume', title: 'Measure the volume' },
      { ...common, ref: 'compare', title: 'Compare prices', dependsOn: ['volume'] },
      { ...common, title: 'Draft the order', dependsOn: ['compare'] },
    ],
  });
  const [volume, compare, order] = brief.tasks;
  const parent = await client.daemon('boss', { queues: ['other'] });
  const daemon = await client.daemon('scout', { parentId: parent.id });
  const measured = await client.claim(daemon);
  await client.end(measured, 'complete', { result: { output: 'Six million a month' } });

  const first = await client.claim(daemon);
  const searched = await begin(client, first);
  await searched.call('search', 'vendor prices');
  await searched.commit();
  await client.end(first, 'fail', { error: 'Out of memory' });
  await client.post(`/briefs/${brief.id}/revisions`, { body: 'Use current list prices.' });
  const signal = await client.signal({ taskId: compare.id }, { kind: 'budget', payload: { dollars: 5000 } });

  const second = await client.claim(daemon);
  const refused = await begin(client, second);
  await think(client, second, 1, 100, 10);
  await refused.call('search', 'vendor prices');
  await refused.call('read_page', 'lantern.example/pricing');
  await refused.rollBack('tool_error', 'read_page failed: 403 Forbidden');
  const retry = await begin(client, second);
  await think(client, second, 2, 200, 20);
  await retry.call('search', 'vendor prices');
  const stale = await retry.call('read_page', 'cache.example/lantern', { url: 'cache.example/lantern' });
  const output = 'Saved copy, two years old: $0.40';
  await retry.commit({ summary: 'Trying a saved copy', results: [{ callId: stale.id, ok: true, output }] });
  await client.end(second, 'complete', { result: { output: 'Lantern costs $0.40' } });

  await client.post(`/briefs/${brief.id}/revisions`, { body: 'Ignore prices.' });
  await client.run(daemon, 'complete', { result: { output: 'Order from Lantern' } });
  return {
    brief,
    volume,
    compare,
    order,
    parent,
    daemon,
    signal,
    measured,
    first,
    second,
    refused,
    retry,
    stale,
  };
}
