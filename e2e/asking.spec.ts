import { expect, expectAccessible, expectNoSidewaysScroll, phone, test, visit } from './fixtures';

test.use(phone);

test('a permission is granted on a phone for the ticked task only, whose agent is then steered', async ({
  page,
  server,
}) => {
  const [[task], daemon] = [await server.tasks(2), await server.daemon()];
  const options = [
    { id: 'allow', label: 'Allow' },
    { id: 'refuse', label: 'Refuse' },
  ];
  const ask = (claim) =>
    server.end(claim, 'questions', { text: 'Run this?', command: 'rm **a**\r\u202e', options });
  const [claim, other] = [await server.claim(daemon), await server.claim(daemon)];
  const [question, like] = [await ask(claim), await ask(other)];

  await visit(page, '/');
  await expect(page.getByRole('group', { name: 'Question' })).toHaveText('Run this?rm **a**CRU+202E');
  await expectNoSidewaysScroll(page);
  await page.getByRole('checkbox', { name: task.title }).check();
  await page.getByRole('button', { name: 'Allow' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Allow' }).click();
  await expect(page.getByRole('dialog')).toBeHidden();
  expect((await server.read(like)).state).toBe('pending');

  const decision = { allowed: true, questionId: question.id };
  const call = { id: 'rm', type: 'tool', name: 'shell', title: 'rm a', decision };
  const earlier = Array.from({ length: 40 }, (_, n) => ({
    id: `ls${n}`,
    type: 'tool',
    name: 'ls',
    input: `${n}`,
    status: 'ok',
  }));
  await server.end(claim, 'transcript', { items: [...earlier, { ...call, status: 'running' }] });
  await visit(page, `/tasks/${task.id}`);
  const transcript = page.getByRole('region', { name: 'Transcript' });
  await expect(transcript).toContainText('admin chose “Allow”');
  await expect(page.getByRole('region', { name: 'Latest feedback' })).toContainText('Run this?');
  await transcript.getByRole('button', { name: /^rm a/ }).click();
  await server.end(claim, 'transcript', { items: [{ ...call, status: 'ok', output: 'removed a' }] });
  await expect(transcript.getByRole('log', { name: 'Output' })).toHaveText('removed a');
  // The last call was opened, and none of it is left below the edge.
  const list = transcript.getByRole('log', { name: /^Transcript/ });
  await expect
    .poll(() => list.evaluate((box) => box.scrollHeight - box.scrollTop - box.clientHeight))
    .toBeLessThan(2);

  await transcript.getByRole('textbox').fill('Leave b alone');
  await page.keyboard.press('Enter');
  await expect(transcript).toContainText('Not read yet');
  await server.ack((await server.poll(daemon)).signals[0], daemon);
  await expect(transcript.getByText('Read', { exact: true })).toBeVisible();
  await expectAccessible(page);
});
