import { Webhook } from 'standardwebhooks';
import { startProvider } from '../server/admin/access/testing/provider';
import { startReceiver } from '../server/triage/alerts/testing/receiver';
import { expect, expectAccessible, test as base, toasts, visit } from './fixtures';

const test = base.extend({
  async idp({}, use) {
    const idp = await startProvider();
    await use(idp);
    idp.close();
  },
  async receiver({}, use) {
    const receiver = await startReceiver();
    await use(receiver);
    receiver.close();
  },
  environment: ({ idp }, use) => use(idp.environment),
});

test('an admin adds a destination, and its alert leads a colleague through single sign-on to the finding', async ({
  page,
  browser,
  server,
  idp,
  receiver,
}) => {
  await visit(page, '/settings');
  await page.getByRole('button', { name: 'Add destination' }).click();
  await page.getByLabel('Name').fill('On call');
  await page.getByLabel('URL').fill(receiver.url);
  await page.keyboard.press('Enter');
  const secret = await page.getByRole('dialog', { name: 'The signing secret' }).locator('code').innerText();
  await page.getByRole('button', { name: 'Done' }).click();

  const alerts = page.getByRole('region', { name: 'Alerts' });
  receiver.script.push([404]);
  await alerts.getByRole('button', { name: 'Test On call' }).click();
  await expect(alerts).toContainText('It answered 404 Not Found.');
  await alerts.getByRole('button', { name: /^Test/ }).click();
  await expect(toasts(page).first()).toContainText('The test was delivered');

  await server.task({ title: 'Import the ledger' });
  await server.run(await server.daemon(), 'block', { reason: 'Which ledger?' });
  await expect.poll(() => receiver.types()).toContain('finding.opened');
  const { body, headers } = receiver.received.find(({ json }) => json.data.cause === 'question');
  const { url } = new Webhook(secret).verify(body, headers).data;
  await alerts.getByText('Signed webhook').click();
  await expect(page.getByRole('list', { name: 'Messages' })).toContainText('Which ledger?');
  await expectAccessible(page);
  await page.keyboard.press('Escape');

  idp.register(server.url);
  idp.person = { sub: 'u1', email: 'on-call@example.test', roles: ['operator'] };
  const colleague = await (await browser.newContext()).newPage();
  await colleague.goto(url);
  await expectAccessible(colleague);
  await colleague.getByRole('button', { name: 'Continue with single sign-on' }).click();
  await expect(colleague.getByRole('button', { name: 'on-call@example.test · operator' })).toBeVisible();
  await expect(colleague).toHaveURL(url);
  await expect(colleague.getByText('Which ledger?').first()).toBeVisible();

  await page.getByRole('button', { name: 'Run now' }).click();
  await expect(page.getByRole('region', { name: 'Retention' })).toContainText('Nothing was due.');
  await page.getByRole('button', { name: 'Sign out on-call@example.test' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Sign out' }).click();
  await expect(colleague.getByRole('heading', { name: 'Sign in' })).toBeVisible();
  await colleague.close();
});

test('the console runs under its content security policy, and markup put into it runs nothing', async ({
  page,
  expectedErrors,
}) => {
  await page.addInitScript(() => {
    window.violations = [];
    addEventListener('securitypolicyviolation', (event) =>
      window.violations.push(`${event.effectiveDirective} ${event.blockedURI}`),
    );
  });
  await visit(page, '/');
  const screens = await page
    .getByRole('navigation')
    .first()
    .getByRole('link')
    .evaluateAll((links) => links.map((link) => link.pathname));
  expect(screens).toContain('/settings');
  for (const path of screens) {
    await visit(page, path);
    expect(await page.evaluate(() => window.violations), path).toEqual([]);
  }

  expectedErrors.push(/Content Security Policy/);
  await page.evaluate(() => {
    document.body.insertAdjacentHTML(
      'beforeend',
      '<button id="planted" onclick="window.ran = true"></button>',
    );
    document.querySelector('#planted').click();
  });
  await expect.poll(() => page.evaluate(() => window.violations)).toEqual(['script-src-attr inline']);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
});
