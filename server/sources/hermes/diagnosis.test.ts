import { describe, expect, test as base } from 'vitest';
import { causesOn } from './testing/diagnose';
import { withRoot } from './testing/fixtures';

const test = base.extend(withRoot);

/** Task `a` is claimed and ends so, every `period` minutes, the last time `since` minutes ago. */
function cycle(board, end, { rounds = 8, period = 1, since = 0 } = {}) {
  board.transaction(() => {
    board.ago(since + rounds * period).add('a');
    for (let left = rounds - 1; left >= 0; left--) {
      board.ago(since + (left + 0.9) * period).claim('a');
      end(board.ago(since + left * period), left);
    }
  });
  return board.ago(0);
}

/** Each of 21 tasks is created by the worker of the one before. The last is `a`. */
const chain = (board, resultOf) =>
  board.transaction(() => {
    board.ago(30).add('t0', { title: 'Round 0' });
    for (let round = 0; round < 20; round++)
      board
        .ago(25 - round)
        .claim(`t${round}`)
        .add(round < 19 ? `t${round + 1}` : 'a', { title: `Round ${round + 1}`, created_by: 'mason' })
        .complete(`t${round}`, resultOf(round));
    board.ago(0).claim('a');
  });

const crash = (board) => board.crash('a');
const asks = (board) => board.end('a', 'blocked', 'blocked', { reason: 'May I?' });

describe('a loop is found', () => {
  const loops = {
    'of crashes whose count is reset': (board) =>
      cycle(board, () =>
        board
          .crash('a')
          .giveUp('a')
          .set('a', { status: 'ready', consecutive_failures: 0 })
          .event('a', 'promoted'),
      ),
    'of clean exits that finish nothing': (board) =>
      cycle(board, () => board.end('a', 'crashed', 'ready', { kind: 'protocol_violation' })).claim('a'),
    'of slow timeouts': (board) =>
      cycle(board, () => board.end('a', 'timed_out', 'ready'), { period: 120 }).claim('a'),
    'of claims that run out': (board) =>
      cycle(board, () => board.end('a', 'reclaimed', 'ready'), { period: 16 }),
    'of rate limits': (board) =>
      cycle(board, () => board.end('a', 'rate_limited', 'ready'), { period: 6 }).event(
        'a',
        'respawn_guarded',
        { reason: 'rate_limit_cooldown' },
      ),
    'of workers that cannot start': (board) => cycle(board, () => board.end('a', 'spawn_failed', 'ready')),
    'of blocks that a script undoes': (board) =>
      cycle(board, (_, left) => asks(board) && left > 0 && board.unblock('a')),
    'of waits for a dependency that it does not have': (board) =>
      cycle(board, () => board.end('a', 'blocked', 'todo', { kind: 'dependency_wait' })),
    'between an author and a reviewer': (board) =>
      cycle(board, (_, left) =>
        left % 2
          ? board.end('a', 'changes_requested', 'ready')
          : board.end('a', 'review_requested', 'review'),
      ),
    'of claims that no worker follows': (board) => {
      board.ago(100).add('a', { assignee: 'cron' });
      for (let left = 6; left > 0; left--)
        board
          .ago(16 * left)
          .claim('a', 'laptop:1', null)
          .ago(16 * left - 15)
          .end('a', 'reclaimed', 'ready');
      board.ago(0).claim('a', 'laptop:1', null);
    },
    'of trips that a script unblocks': (board) =>
      cycle(board, (_, left) => crash(board).giveUp('a') && left > 0 && board.unblock('a'), { period: 5 }),
    'of tasks that each create the next': (board) => chain(board, () => 'Rejected'),
    'of runs that a script reclaims': (board) => cycle(board, () => board.reclaim('a')),
    'of an outcome that we do not know': (board) => cycle(board, () => board.end('a', 'evaporated', 'ready')),
  };
  test.for(Object.keys(loops))('%s', async (name, { board }) => {
    loops[name](board);
    expect(await causesOn(board)).toEqual({ a: 'crash_loop' });
  });
});

describe('nothing is found', () => {
  const healthy = {
    'on an empty board': () => {},
    'after four crashes': (board) => cycle(board, crash, { rounds: 4 }).claim('a'),
    'after one trip and one promotion': (board) =>
      cycle(board, crash, { rounds: 2 }).giveUp('a').event('a', 'promoted').claim('a'),
    'once a loop has finished': (board) => cycle(board, crash).claim('a').complete('a'),
    'once a loop was archived': (board) => cycle(board, crash).set('a', { status: 'archived' }),
    'once a looping task gets going': (board) =>
      cycle(board, crash, { since: 12 }).ago(11).claim('a').ago(0).event('a', 'heartbeat'),
    'once a person has unblocked a loop': (board) => cycle(board, crash).giveUp('a').unblock('a'),
    'in a task that is completed and reopened all day': (board) =>
      cycle(board, () => board.complete('a').set('a', { status: 'ready' })),
    'in crashes among which an operator reclaimed twice': (board) =>
      cycle(board, (_, left) => (left < 2 ? board.reclaim('a') : crash(board)), { rounds: 6 }),
    'in a long run that has news': (board) =>
      board.ago(600).add('a').claim('a').ago(2).extend('a').event('a', 'heartbeat', { note: 'Epoch 40' }),
    'in a long run within its max runtime': (board) =>
      board
        .ago(600)
        .add('a', { max_runtime_seconds: 86_400 })
        .claim('a')
        .ago(2)
        .extend('a')
        .event('a', 'heartbeat'),
    'in review rounds that ask for new things': (board) =>
      cycle(
        board,
        (_, left) =>
          board.end('a', left % 2 ? 'review_requested' : 'changes_requested', 'ready', {
            summary: `Point ${left}`,
          }),
        { rounds: 12 },
      ),
    'in waits for parents that were really open': (board) =>
      cycle(board, (_, left) =>
        board
          .add(`step ${left}`)
          .link(`step ${left}`, 'a')
          .end('a', 'blocked', 'todo', { kind: 'dependency_wait' })
          .ago(left - 0.05)
          .complete(`step ${left}`),
      ),
    'in a loop that we held, and a person then released': (board) =>
      cycle(board, crash).assign('a', 'on-hold-mason').assign('a', 'mason'),
    'in a lapsed claim whose worker sends heartbeats': (board) =>
      board.ago(20).add('a').claim('a').ago(0).event('a', 'heartbeat'),
    'in a chain of tasks with new results': (board) => chain(board, (round) => `Up to row ${round}`),
    'in a tripped task that a new assignee releases': (board) =>
      crash(board.add('a').claim('a')).giveUp('a').assign('a', 'scout'),
    'in a task that was created blocked behind its parent': (board) =>
      board.add('a').add('b', { parents: ['a'], status: 'blocked' }),
    'in a claim that the next tick will extend': (board) => board.ago(15.5).add('a').claim('a'),
    'in parked work, or behind it': (board) => {
      board.ago(3000);
      board.add('of a later Hermes', { status: 'dreaming' });
      for (const status of ['scheduled', 'review', 'triage'])
        board.add(status, { status, assignee: 'human-desk' }).add(`behind ${status}`, { parents: [status] });
    },
    'behind an archived task': (board) => board.add('a', { status: 'archived' }).add('b', { parents: ['a'] }),
    'in a guard that passes by itself': (board) =>
      board
        .ago(300)
        .add('a')
        .event('a', 'respawn_guarded', { reason: 'active_pr' })
        .ago(0)
        .event('a', 'respawn_guarded', { reason: 'active_pr' }),
    'in a task that waits a while for a free worker': (board) => board.ago(10).add('a').add('b').claim('a'),
    'on a board whose work finished long ago': (board) => board.ago(90_000).add('a').claim('a').complete('a'),
  };
  test.for(Object.keys(healthy))('%s', async (name, { board }) => {
    healthy[name](board);
    expect(await causesOn(board)).toEqual({});
  });
});

describe('the events tell', () => {
  const stories = {
    'a tripped breaker after an answered question': [
      (board) => board.add('a').block('a', 'Why?').unblock('a').claim('a').crash('a').giveUp('a'),
      { a: 'breaker_open' },
    ],
    'a question after a tripped breaker': [
      (board) => cycle(board, crash, { rounds: 2 }).giveUp('a').unblock('a').claim('a').block('a', 'Why?'),
      { a: 'question' },
    ],
    'a second question, in triage': [
      (board) => board.add('a').block('a', 'Why?').unblock('a').block('a', 'Why?'),
      { a: 'question' },
    ],
    'a loop that a person has blocked': [
      (board) => cycle(board, crash).block('a', 'Stop this'),
      { a: 'question' },
    ],
    'questions that a person answers day by day': [
      (board) => {
        board.ago(9000).add('a');
        for (let days = 6; days > 0; days--)
          asks(board.ago(days * 1440).claim('a'))
            .ago((days - 1) * 1440)
            .unblock('a');
        asks(board.claim('a'));
      },
      { a: 'question' },
    ],
    'a dispatcher that has stopped promoting': [
      (board) =>
        board
          .ago(20)
          .add('a')
          .claim('a')
          .add('b', { parents: ['a'] })
          .complete('a'),
      { b: 'source_silent' },
    ],
    'a worker whose heartbeats have said nothing new for hours': [
      (board) =>
        board
          .ago(600)
          .add('a')
          .claim('a')
          .event('a', 'heartbeat', { note: 'Working' })
          .ago(2)
          .extend('a')
          .event('a', 'heartbeat', { note: 'Working' }),
      { a: 'long_running' },
    ],
    'a review for a misspelt profile': [
      (board) => board.ago(10).add('a', { status: 'review', assignee: 'scuot' }),
      { a: 'no_daemon' },
    ],
    'a review that the guard refuses': [
      (board) =>
        board.add('a', { status: 'review' }).event('a', 'respawn_guarded', { reason: 'blocker_auth' }),
      { a: 'guarded' },
    ],
    'a question that only mentions a child': [
      (board) =>
        board
          .add('a')
          .add('t_1', { parents: ['a'] })
          .block('a', 'Which colour should t_1 use?'),
      { a: 'question' },
    ],
    'a question on which a child rightly waits': [
      (board) =>
        board
          .add('a')
          .add('t_1', { parents: ['a'] })
          .block('a', 'I need the key before t_1 can start'),
      { a: 'question' },
    ],
    'a running parent that polls for its child': [
      (board) =>
        board
          .ago(40)
          .add('a')
          .claim('a')
          .add('t_1', { parents: ['a'] })
          .ago(0)
          .extend('a')
          .event('a', 'heartbeat', { note: 'Waiting for t_1' }),
      { a: 'deadlock' },
    ],
    'our hold, after a day': [
      (board) => board.ago(1500).add('a').schedule('a', 'On hold (Signalbox)'),
      { a: 'forgotten' },
    ],
    'an outside worker that has gone away': [
      (board) =>
        board
          .ago(90)
          .add('a', { assignee: 'desk' })
          .add('b', { assignee: 'desk' })
          .claim('a', 'laptop:1', null)
          .complete('a'),
      { b: 'no_daemon' },
    ],
    'a backlog behind a busy worker': [
      (board) => board.ago(45).add('a').add('b').claim('a').ago(0).extend('a').event('a', 'heartbeat'),
      { b: 'backlog' },
    ],
  };
  test.for(Object.keys(stories))('%s', async (name, { board }) => {
    const [arrange, causes] = stories[name];
    arrange(board);
    expect(await causesOn(board)).toEqual(causes);
  });
});

test('an old board gives the same answer: other column names, no runs, and times in other forms', async ({
  board,
}) => {
  board
    .add('a')
    .claim('a')
    .crash('a')
    .giveUp('a')
    .add('b', { parents: ['a'] })
    .ago(30)
    .add('c')
    .claim('c')
    .ago(0)
    .add('d')
    .claim('d');
  const modern = await causesOn(board);
  board.connected((db) =>
    db.exec(`ALTER TABLE tasks RENAME consecutive_failures TO spawn_failures;
      ALTER TABLE tasks RENAME last_failure_error TO last_spawn_error;
      DROP TABLE task_runs;
      UPDATE task_events SET created_at = datetime(created_at, 'unixepoch');
      UPDATE tasks SET created_at = 'yesterday', claim_expires = claim_expires * 1000`),
  );
  expect([modern, await causesOn(board)]).toEqual([{ a: 'breaker_open', c: 'lease_expired' }, modern]);
});
