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
      ['reassign', 'schedule', 'reassign'],
    ],
    lease_expired: [(board) => board.ago(20).add('a').claim('a').ago(0).add('b').claim('b'), ['reclaim']],
    no_progress: [(board) => board.ago(40).add('a').claim('a').ago(0).extend('a'), ['reclaim']],
    guarded: [
      (board) =>
        board.add('a').claim('a').crash('a', '401').event('a', 'respawn_guarded', { reason: 'blocker_auth' }),
      ['reassign', 'reassign'],
    ],
    invalid_state: [(board) => board.add('a', { claim_lock: 'yard:1' }), ['reclaim']],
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
    expect(board.calls().map(({ args }) => args[3])).toEqual(verbs);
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

describe('a command that is left to a person ends the trouble', () => {
  const troubles = {
    'a parent that waits for its children': (board) =>
      board
        .add('a')
        .claim('a')
        .add('b', { parents: ['a'] })
        .block('a', 'Waiting for the subtask'),
    'a parent that waits for its own reviewer': (board) =>
      board
        .add('a')
        .claim('a')
        .add('b', { parents: ['a'], title: 'Review a' })
        .block('a', 'review-required: done'),
    'a circle of links': (board) => board.add('a', { parents: ['b'] }).add('b', { parents: ['a'] }),
    'a status that Hermes does not know': (board) =>
      board.add('a', { status: 'completed' }).add('b', { parents: ['a'] }),
    'a guard that outlasts an unblock': (board) =>
      board
        .add('a')
        .comment('a', 'https://github.com/a/b/pull/1')
        .block('a', 'Look')
        .unblock('a')
        .event('a', 'respawn_guarded', { reason: 'active_pr' }),
  };
  test.for(Object.keys(troubles))('%s', async (name, { box, board, live }) => {
    troubles[name](board);
    await live.attach();
    const [{ remedies }] = await box.list('/findings');
    expect(remedies[0].unavailable).not.toBeNull();
    await execa('bash', ['-c', `hermes() { "$0" "$@"; }; ${remedies[0].command}`, standIn]);
    await live.follow();
    expect(await live.causes()).toEqual([]);
    expect(Object.values(await live.states())).toContain('ready');
  });
});
