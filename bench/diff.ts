// How a large diff behaves in the browser, beside one a tenth of its size.
import { chromium, type Page } from '@playwright/test';
import { launchOptions } from '../scripts/browser';
import type { Cluster } from '../scripts/cluster';
import { frozen, type Rig, withServer } from './rig';

const [base, commit] = ['a'.repeat(40), 'b'.repeat(40)];

/** Every other line is replaced, so that words are compared as well as highlighted. */
function fileOf(index: number, lines: number) {
  const line = (at: number) =>
    `${at % 2 ? '+' : '-'}export const price${at >> 1} = (cart: Cart) => round(cart.total * ${at}, 'EUR');`;
  const patch = [
    `@@ -1,${lines / 2} +1,${lines / 2} @@`,
    ...Array.from({ length: lines }, (_, at) => line(at)),
  ];
  return {
    path: `src/prices-${index}.ts`,
    status: 'modified',
    additions: lines / 2,
    deletions: lines / 2,
    patch: patch.join('\n'),
  };
}

async function taskWith({ client }: Rig, fileCount: number, lines: number): Promise<string> {
  const store = { id: 'store', kind: 'checkout' as const, path: '/srv/shop' };
  const daemon = await client.daemons.register({ name: 'coder', queues: ['code'], store });
  const task = await client.tasks.create({ title: 'Reprice', queue: 'code' });
  const attemptId = (await client.daemons.poll(daemon.id, {})).claims[0]?.attemptId ?? '';
  const files = Array.from({ length: fileCount }, (_, index) => fileOf(index, lines / fileCount));
  const counts = { fileCount, additions: lines / 2, deletions: lines / 2 };
  await client.post(`/attempts/${attemptId}/diff`, { branch: 'signalbox/x', base, commit, ...counts, files });
  await client.attempts.complete(attemptId);
  return task.id;
}

const screens = 20;
const nextFrame = 'new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))';

/** The processor time of the page's main thread, which is what a person waits for, and which other load hardly changes. */
async function measure(page: Page, url: string, isFolded: boolean) {
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  async function busyMs(work: () => Promise<unknown>): Promise<number> {
    const read = async () =>
      (await session.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'ThreadTime')
        ?.value ?? NaN;
    const before = await read();
    await work();
    await page.evaluate(nextFrame);
    return Math.round(((await read()) - before) * 1000);
  }

  const gutter = 'button[aria-label^="Comment on"]';
  const open = await busyMs(async () => {
    await page.goto(url);
    if (isFolded) await page.locator('[role=group] > [aria-expanded=false]').click();
    await page.waitForSelector(gutter);
  });
  const comment = await busyMs(() => page.evaluate(`document.querySelector('${gutter}').click()`));
  const scroll = await busyMs(async () => {
    for (let at = 0; at < screens; at++) await page.evaluate(`scrollBy(0, innerHeight), ${nextFrame}`);
  });
  await session.detach();
  return { open, comment, screen: Math.round(scroll / screens) };
}

export async function diff(cluster: Pick<Cluster, 'createDatabase'>): Promise<void> {
  const browser = await chromium.launch(launchOptions());
  async function compare(rig: Rig) {
    const { url } = rig.client;
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    page.setDefaultTimeout(120_000);
    const token = rig.headers.authorization.replace('Bearer ', '');
    await page.request.post(`${url}/api/session`, { data: { token }, headers: { origin: url } });
    // Once beforehand, so that no figure includes the loading of the console's code.
    await measure(page, `${url}/tasks/${await taskWith(rig, 1, 10)}`, false);
    const rows = [];
    for (const [files, lines] of [
      [10, 1000],
      [100, 10_000],
      [1, 10_000],
    ] as const)
      rows.push({
        files,
        lines,
        ...(await measure(page, `${url}/tasks/${await taskWith(rig, files, lines)}`, files === 1)),
      });
    return rows;
  }
  console.log('Processor time in ms: to open the page, to open a comment, and to scroll one screen:');
  console.table(
    await withServer(await cluster.createDatabase(), compare, frozen).finally(() => browser.close()),
  );
}
