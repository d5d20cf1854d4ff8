import { subscribe } from 'node:diagnostics_channel';
import { expect } from 'vitest';
import { createBrowser } from '../../admin/access/testing/browser';
import { test } from '../../testing/box';
import { router } from '../trpc/router';
import { procedures, routes, triedElsewhere } from './testing/role-table';

/** Whatever the newest server registers, by any means, as Fastify itself sees it. */
let registered = [];
subscribe('fastify.initialization', ({ fastify }) => {
  registered = [];
  fastify.addHook('onRoute', ({ method, url }) => {
    if (method !== 'HEAD') registered.push(`${Array.isArray(method) ? 'ANY' : method} ${url}`);
  });
});

test.override({
  // Only so that the routes of single sign-on exist. Nothing here calls them.
  environment: { SIGNALBOX_OIDC_ISSUER: 'http://127.0.0.1:9', SIGNALBOX_OIDC_CLIENT_ID: 'signalbox' },
});

/** The headers of every kind of caller. */
async function callers(box) {
  const all = { none: {} };
  for (const role of ['viewer', 'reviewer', 'operator', 'admin', 'daemon']) {
    const { token } = await box.post('/tokens', { name: `the-${role}`, role });
    all[role] = { authorization: `Bearer ${token}` };
    const browser = createBrowser(box.url);
    const answer = await browser.signIn(token);
    expect(answer.status, await answer.text()).toBe(role === 'daemon' ? 403 : 200);
    if (answer.ok) all[`${role} session`] = browser.headers();
  }
  await box.tasks(2);
  const daemon = await box.daemon();
  const [open, ended] = [await box.claim(daemon), await box.claim(daemon)];
  await box.end(ended, 'complete');
  return {
    ...all,
    attempt: { authorization: `Bearer ${open.token}` },
    ended: { authorization: `Bearer ${ended.token}` },
  };
}

/** A request names nothing that exists and has an empty body, so one that is let in stops at 404 or 422. */
async function verdict(url, method, headers) {
  const body = method === 'GET' ? undefined : '{}';
  const response = await fetch(url, {
    method,
    body,
    headers: { ...headers, 'content-type': 'application/json' },
  });
  const { status } = response;
  if (response.headers.get('content-type')?.includes('event-stream')) {
    const events = response.body.pipeThrough(new TextDecoderStream());
    let text = '';
    for await (const chunk of events) if (/"changed"|httpStatus/.test((text += chunk))) break;
    return Number(/"httpStatus":(\d+)/.exec(text)?.[1]) || 'in';
  }
  await response.arrayBuffer();
  return [200, 201, 400, 404, 422].includes(status) ? 'in' : status;
}

function expected(caller, admitted, name) {
  // The gateway takes no cookie.
  if (name.includes('/gateway/') && caller.endsWith(' session')) return 401;
  if (admitted.includes(caller.replace(' session', ''))) return 'in';
  return { none: 401, ended: 409 }[caller] ?? 403;
}

async function check(box, table, requestOf) {
  const everyCaller = Object.entries(await callers(box));
  const wrong = [];
  for (const [name, admitted] of table) {
    for (const [caller, headers] of everyCaller) {
      const [method, path] = requestOf(name);
      const [got, wanted] = [
        await verdict(box.url + path, method, headers),
        expected(caller, admitted, name),
      ];
      if (got !== wanted) wrong.push(`${name} as ${caller}: ${got}, not ${wanted}`);
    }
  }
  expect(wrong).toEqual([]);
}

test('every route and every procedure is in the table', ({ box }) => {
  expect(box.url).toBeDefined();
  expect(registered.sort()).toEqual([...routes.map(([name]) => name), ...triedElsewhere].sort());
  expect(Object.keys(router._def.procedures).sort()).toEqual(procedures.map(([name]) => name).sort());
});

test('every route lets in whom the table says, and nobody else', async ({ box }) => {
  await check(box, routes, (name) =>
    name
      .replace('ANY', 'POST')
      .replace(/:id|\*/, 'unknown')
      .split(' '),
  );
}, 600_000);

test('every procedure lets in whom the table says, and nobody else', async ({ box }) => {
  await check(box, procedures, (name) => [
    router._def.procedures[name]._def.type === 'mutation' ? 'POST' : 'GET',
    `/api/trpc/${name}`,
  ]);
}, 600_000);

test('a page sends whoever has no credential to sign in', async ({ box }) => {
  const response = await fetch(`${box.url}/tasks?state=blocked`, { redirect: 'manual' });
  expect(response.headers.get('location')).toBe('/sign-in?next=%2Ftasks%3Fstate%3Dblocked');
});
