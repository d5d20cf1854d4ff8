import fc from 'fast-check';
import { expect } from 'vitest';
import * as z from 'zod';
import { anything, awkward, sample } from '../../testing/awkward';
import { test } from '../../testing/box';
import { routes } from './routes';

/** Mostly of the right shape, with awkward values, since what the schema refuses never reaches the database. */
function nearlyValid(schema, name, ids) {
  const within = (inner, innerName = name) => nearlyValid(inner, innerName, ids);
  const { type, properties, required, items, additionalProperties, minimum, maximum } = schema;
  const options = schema.anyOf ?? schema.oneOf;
  let right = anything;
  if (schema.enum) right = fc.constantFrom(...schema.enum);
  else if (options) right = fc.oneof(...options.map((option) => within(option)));
  else if (type === 'null') right = fc.constant(null);
  else if (type === 'boolean') right = fc.boolean();
  else if (type === 'integer' || type === 'number')
    right = fc.constantFrom(minimum ?? 0, maximum ?? 1, 1000, ...awkward.number.slice(0, 2));
  else if (schema.format === 'date-time') right = fc.constantFrom(...awkward.time);
  else if (type === 'string')
    right = fc.oneof(
      fc.constantFrom(...ids(name)),
      fc.constantFrom(...ids(name)),
      fc.constantFrom(...awkward.string),
    );
  else if (type === 'array') right = fc.array(within(items ?? {}), { minLength: 1, maxLength: 3 });
  else if (properties) {
    const fields = Object.entries(properties).map(([field, inner]) => {
      const value = within(inner, field === 'id' ? name : field);
      return [
        field,
        required?.includes(field) ? value : fc.oneof(value, fc.constant(undefined), fc.constant(undefined)),
      ];
    });
    right = fc.record(Object.fromEntries(fields));
  } else if (type === 'object')
    right = fc.dictionary(within({ type: 'string' }), within(additionalProperties ?? {}), { maxKeys: 2 });
  return fc.oneof({ arbitrary: right, weight: 30 }, { arbitrary: anything, weight: 1 });
}

/** Something of each kind, for requests to name. */
async function furnish(box) {
  const daemon = await box.daemon();
  const brief = await box.post('/briefs', { title: 'Brief', body: 'Text' });
  const tasks = await box.tasks(6, { briefId: brief.id });
  const { claims } = await box.poll(daemon, { maxTasks: 5 });
  await box.end(claims.pop(), 'complete');
  const turn = await box.end(claims[0], 'turns');
  const known = {
    task: tasks,
    depends: tasks,
    brief: [brief],
    daemon: [daemon],
    parent: [daemon],
    attempt: claims.map(({ attemptId }) => ({ id: attemptId })),
    turn: [turn],
    call: [await box.post(`/turns/${turn.id}/calls`, { tool: 'search' })],
    signal: [await box.signal({ daemonId: daemon.id })],
    action: [await box.act('hold', { taskIds: [tasks[5].id] })],
  };
  return (name) =>
    Object.entries(known)
      .find(([kind]) => name.startsWith(kind))?.[1]
      .map(({ id }) => id) ?? ['work', '1'];
}

/** These name places outside the server, which generated text must never do. Their own tests cover bad input. */
const reachesOut = ({ method, path }) => method === 'POST' && /^\/(alerts|sources)/.test(path);

test.for(routes.filter((route) => !reachesOut(route)))(
  '$method $path survives generated input',
  async ({ method, path, verb }, { box }) => {
    const schema = z.toJSONSchema(verb.input, { io: 'input', unrepresentable: 'any' });
    const inputs = nearlyValid(schema, path.split('/')[1], await furnish(box));
    const written = () => box.db.event.count({ where: { kind: { not: 'attempt.refused' } } });

    for (const input of sample(inputs)) {
      const { id, waitMs, ...fields } = Object(input);
      const text = (value) =>
        (typeof value === 'string' ? value : JSON.stringify(value ?? null)).toWellFormed();
      const query = new URLSearchParams(
        Object.entries(fields).flatMap(([name, value]) => (value === undefined ? [] : [[name, text(value)]])),
      );
      const url = path.replace(':id', encodeURIComponent(text(id)) || '-');
      const before = await written();
      const { status, body } = await (method === 'GET'
        ? box.send('GET', `${url}?${query}`)
        : box.send('POST', url, fields));

      const request = JSON.stringify(input);
      expect(status, `${request}: ${body.detail}`).toBeLessThan(500);
      if (status >= 400) expect(await written(), request).toBe(before);
      else if (!fields.format) expect(verb.output.safeParse(body).error, request).toBeUndefined();
    }
  },
);

test.for([
  ['{"title":', 400, 'malformed'],
  ['[]', 422, 'invalid'],
  [`{"title":"a","queue":"b","payload":${'['.repeat(100_000)}${']'.repeat(100_000)}}`, 422, 'invalid'],
  [`{"title":"a","queue":"b","payload":[${'{},'.repeat(2_000_000)}{}]}`, 413, 'too_large'],
  [JSON.stringify({ title: 'x'.repeat(8 * 2 ** 20) }), 413, 'too_large'],
])('an unreadable body is a problem+json (%#)', async ([body, status, code], { box }) => {
  const answer = await box.send('POST', '/tasks', body);
  expect(answer).toMatchObject({ status, body: { status, code } });
  expect(answer.headers.get('content-type')).toContain('application/problem+json');
});

test.for(['/api/v1/tasks', '/api/trpc/briefs.addTask'])(
  '%s keeps data as it was sent, or refuses it',
  async (path, { box }) => {
    async function post(payload, encoding = 'utf8') {
      const response = await fetch(box.url + path, {
        method: 'POST',
        headers: { authorization: `Bearer ${box.adminToken}`, 'content-type': 'application/json' },
        body: Buffer.from(`{"title": "a", "queue": "b", "payload": ${payload}}`, encoding),
      });
      return response.json();
    }

    expect(await post('{"id": 1234567890123456789}')).toMatchObject({
      status: 422,
      errors: [{ field: 'payload.id' }],
    });
    expect(await post('[0, 1e999]')).toMatchObject({ status: 422, errors: [{ field: 'payload[1]' }] });
    expect(await post('"Café"', 'latin1')).toMatchObject({
      status: 400,
      detail: 'The body is not valid UTF-8.',
    });
    expect(await box.list('/tasks')).toEqual([]);

    await post(
      '[1.0, 1e3, 0.10000000000000001, 0.30000000000000004, 1234567890123456800, 1e308, 5e-324, "Café"]',
    );
    expect((await box.list('/tasks')).map(({ payload }) => payload)).toEqual([
      [1, 1000, 0.1, 0.30000000000000004, 1234567890123456800, 1e308, 5e-324, 'Café'],
    ]);
  },
);

test('a batch with a million faults is refused with the first ten', async ({ box }) => {
  const items = Array(1000).fill({ title: 'a', queue: 'b', dependsOn: Array(1000).fill(1) });
  const { status, body } = await box.send('POST', '/tasks/batch', { items });
  expect([status, body.errors.length, body.errors[9].field]).toEqual([422, 10, 'items[0].dependsOn[9]']);
});
