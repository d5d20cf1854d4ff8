import { randomUUID } from 'node:crypto';
import type { Attempt, Signal } from '../../sdk';
import { pause } from '../../sdk/pause';
import { limits } from '../../server/model/limits';
import { commentKind } from '../../server/model/signal';
import { latestFeedback, paceMs, type Story } from './script';
import { converse, type Message } from './scripted-model';

/** Once it is a finding the loop slows down, so that it is still going round when a visitor comes to look. */
const slowMs = 20_000;

const file = 'src/invoice/due-date.ts';
const [before, after] = [
  'const due = addDays(issued, 30);\n',
  'const due = addDays(startOfDay(issued), 30);\n',
];

const testRun = (passes: boolean) =>
  [
    passes
      ? '✓ due-date.test.ts (12 tests)'
      : 'FAIL due-date.test.ts > over the change to summer time\nExpected 23:00 on the 29th to be midnight on the 30th',
    `Duration ${400 + Math.floor(Math.random() * 300)}ms`,
  ].join('\n');

/** An agent that makes the same edit and runs the same failing test, until a person says something. */
export const dueDates: Story = {
  title: 'Fix the due dates of invoices',
  queue: 'maintenance',
  body: 'Invoices issued in March fall due a day early. Find the cause, and make the failing test pass.',
  parts: [{ ref: 'fix', title: 'Make the due-date test pass', play: goRoundInCircles }],
};

async function goRoundInCircles(attempt: Attempt) {
  const prompt = attempt.brief?.body ?? '';
  const messages: Message[] = [{ role: 'user', content: prompt }];
  const say = (role: 'user' | 'assistant', text: string) =>
    attempt.record({ id: randomUUID(), type: 'message', role, text });
  const advised = new AbortController();
  let comment: Signal | undefined;
  attempt.onSignal(
    (signal) => {
      if (signal.kind !== commentKind) return;
      comment = signal;
      advised.abort();
    },
    { acknowledge: false },
  );

  async function call(name: 'edit' | 'shell', input: object, output: string, ms: number, edit = after) {
    const id = randomUUID();
    await converse(attempt, messages, `Next: ${name}`, paceMs.quick);
    const entry = {
      id,
      type: 'tool' as const,
      name,
      input,
      ...(name === 'edit'
        ? { kind: 'edit', title: `Edit ${file}`, diffs: [{ path: file, oldText: before, newText: edit }] }
        : {
            kind: 'execute',
            title: 'npm test -- due-date',
            decision: { allowed: true, rule: '--allow execute' },
          }),
    };
    attempt.record({ ...entry, status: 'running' });
    await pause(
      ms,
      ms === slowMs ? AbortSignal.any([attempt.abortSignal, advised.signal]) : attempt.abortSignal,
    );
    attempt.record({ ...entry, output, status: output.startsWith('FAIL') ? 'error' : 'ok' });
    const toolCall = { id, type: 'function', function: { name, arguments: JSON.stringify(input) } };
    messages.push(
      { role: 'assistant', tool_calls: [toolCall] },
      { role: 'tool', tool_call_id: id, content: output },
    );
  }
  const test = { command: 'npm test -- due-date' };

  say('user', prompt);
  const earlier = latestFeedback(attempt, 'operator') ?? latestFeedback(attempt, 'reviewer');
  if (!earlier)
    say('assistant', 'The time of day must be leaking into the date. I will cut it off and run the test.');
  for (let round = 1; !earlier && !comment; round++) {
    await call('edit', { path: file }, 'Saved', paceMs.quick);
    await call('shell', test, testRun(false), round > limits.loopRounds ? slowMs : paceMs.quick);
  }

  const advice = earlier ?? (comment?.payload as { text: string }).text;
  messages.push({ role: 'user', content: advice });
  say('user', advice);
  say(
    'assistant',
    await converse(attempt, messages, 'I have been repeating myself. I will count the days in UTC.', 0),
  );
  if (comment) await attempt.reply(comment);
  await call(
    'edit',
    { path: file, utc: true },
    'Saved',
    paceMs.watched,
    'const due = addDays(new UTCDate(issued), 30);\n',
  );
  await call('shell', test, testRun(true), paceMs.watched);
  return { output: `The days are now counted in UTC, and the test passes. I was told: "${advice}"` };
}
