import { describe, expect } from 'vitest';
import { standIn, test as withBoard } from '../../sources/hermes/testing/fixtures';
import { ask, passes, test } from '../../triage/alerts/testing/fixtures';
import { createBrowser } from '../access/testing/browser';
import { download, newTarget, restored, serve } from './testing/targets';

const copyOf = async (box, environment) =>
  serve(await restored(await download(box), await newTarget()), environment);

describe('a restored copy', () => {
  test('sends neither waiting messages nor new ones, through a restart, until an admin resumes alerts', async ({
    box,
    receiver,
    environment,
  }) => {
    await box.post('/alerts', { url: receiver.url });
    receiver.script.push([500]);
    await ask(box, 'Which ledger?');
    await passes(box);
    receiver.received.length = 0;

    const copy = await copyOf(box, environment);
    await ask(copy, 'Whose key?');
    await copy.restart(5000);
    await passes(copy, 3);
    expect(receiver.received).toEqual([]);
    expect(await box.get('/alerts/pause')).toEqual({ pause: null });
    expect(await copy.get('/alerts/pause')).toMatchObject({
      pause: { destinationCount: 1, pendingCount: 1 },
    });
    const metrics = await fetch(`${copy.url}/metrics`, {
      headers: { authorization: `Bearer ${copy.adminToken}` },
    });
    expect(await metrics.text()).toContain('\nsignalbox_alerts_paused 1\n');

    expect(await copy.post('/alerts/resume')).toEqual({ resumed: true });
    expect(await copy.post('/alerts/resume')).toEqual({ resumed: false });
    await passes(copy, 3);
    expect(receiver.received.map(({ json }) => /ledger|key/.exec(json.data.summary)[0])).toEqual([
      'ledger',
      'key',
    ]);
  });

  test("takes the original's tokens, and none of its sessions or sign-in links", async ({ box }) => {
    const { token, signInUrl } = await box.post('/tokens', { name: 'on-call', role: 'viewer' });
    await createBrowser(box.url).signIn(token);
    expect(await box.list('/sessions')).toHaveLength(1);

    const copy = await copyOf(box);
    expect(await copy.list('/sessions')).toEqual([]);
    const { pathname, search } = new URL(signInUrl);
    expect((await createBrowser(copy.url).openLink(pathname + search)).status).toBe(401);
    expect(await copy.as(token).list('/tasks')).toEqual([]);
  });

  withBoard('changes no live board until then', async ({ box, board, live }) => {
    board.add('a').claim('a').block('a', 'Which colour?');
    await live.attach();
    const unblock = { taskIds: [(await live.task('a')).id] };

    const copy = await copyOf(box, { SIGNALBOX_HERMES_COMMAND: standIn });
    for (const dryRun of [true, false])
      expect((await copy.act('unblock', { ...unblock, dryRun })).results).toMatchObject([
        { outcome: 'skipped', detail: expect.stringContaining('restored copy') },
      ]);
    expect(board.calls()).toEqual([]);

    await copy.post('/alerts/resume');
    await copy.act('unblock', unblock);
    expect(board.row('a').status).toBe('ready');
  });
});
