import { execa } from 'execa';
import { describe, expect } from 'vitest';
import { standIn, test } from './testing/fixtures';

describe("each finding's remedy is the one that works in Hermes", () => {
  const times = (count, step) => Array.from({ length: count }, (_, index) => step(index));
  const troubles = {
    question: [(board) => board.add('a').claim('a').block('a', 'Which colour?'), ['unblock']],
    breaker_open: [(board) => board.add('a').claim('a').crash('a').giveUp('a'), ['unblock']],
    crash_loop: [
      (board) =>
        times(6, (index) =>
          (index ? board : board.add('a'))
            .ago(6 - index)
            .claim('a')
            .crash('a'),
        ),
      ['block'],
    ],
    lease_expired: [(board) => board.ago(20).add('a').claim('a').ago(0).add('b').claim('b'), ['reclaim']],
    no_progress: [(board) => board.ago(40).add('a').claim('a').ago(0).extend('a'), ['reclaim']],
    guarded: [
      (board) =>
        board.add('a').claim('a').crash('a', '401').event('a', 'respawn_guarded', { reason: 'blocker_auth' }),
      ['block', 'unblock'],
    ],
    no_daemon: [(board) => board.ago(10).add('a', { assignee: 'masson' }), ['reassign']],
    source_silent: [(board) => board.ago(10).add('a'), ['dispatch']],
  };

  test.for(Object.keys(troubles))('%s, pressed', async (cause, { box, board, live }) => {
    const [arrange, verbs] = troubles[cause];
    arrange(board);
    await live.attach();
    const findings = await box.list('/findings');
    expect(findings).toMatchObject([{ cause, source: { live: true }, remedies: [{ unavailable: null }] }]);
    const report = await box.post('/actions', { ...findings[0].remedies[0].action, reason: 'Fixed' });
    expect(report.results).toMatchObject([{ outcome: 'applied' }]);
    expect(board.calls().map(({ args }) => args[1])).toEqual(verbs);
    expect(await box.list('/findings')).toEqual([]);
  });

  test.for(Object.keys(troubles))('%s, pasted into a shell', async (cause, { box, board, live }) => {
    troubles[cause][0](board);
    await live.attach();
    const [{ remedies }] = await box.list('/findings');
    await execa('bash', ['-c', `hermes() { "$0" "$@"; }; ${remedies[0].command}`, standIn]);
    await live.follow();
    expect(await box.list('/findings')).toEqual([]);
  });
});
