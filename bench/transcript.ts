import { chromium, type Page } from '@playwright/test';
import { launchOptions } from '../scripts/browser';
import type { Cluster } from '../scripts/cluster';
import type { TimedEntry } from '../server/model/transcript';
import { median, repeatedly, round, timeMs } from './figures';
import { frozen, type Rig, withServer } from './rig';

const [few, many, samples] = [50, 5000, 5];
const output = 'A line of what the tool printed, of about the usual length for one.\n'.repeat(30);

/** The task's page in Chromium, with a short transcript and with a long one. */
export async function transcript(cluster: Pick<Cluster, 'createDatabase'>): Promise<void> {
  const browser = await chromium.launch(launchOptions());
  async function compare(rig: Rig) {
    const page = await browser.newPage();
    const data = { token: rig.headers.authorization.slice('Bearer '.length) };
    await page.request.post(`${rig.url}/api/session`, { data, headers: { origin: rig.url } });
    const [short, long] = [await measure(rig, page, few), await measure(rig, page, many)];
    return Object.entries(long).map(([name, ms]) => {
      const shortMs = short[name] ?? NaN;
      return { name, [few]: shortMs, [many]: ms, ratio: round(ms / shortMs, 2) };
    });
  }
  const rows = await withServer(await cluster.createDatabase(), compare, frozen).finally(() =>
    browser.close(),
  );
  console.log('Median in ms, by the number of tool calls:');
  console.table(rows);
}

async function measure({ client, url }: Rig, page: Page, calls: number): Promise<Record<string, number>> {
  const queue = `calls-${calls}`;
  const task = await client.tasks.create({ title: queue, queue, leaseMs: 3_600_000 });
  const daemon = await client.daemons.register({ name: queue, queues: [queue] });
  const attemptId = (await client.daemons.poll(daemon.id)).claims[0]?.attemptId ?? '';

  let count = 0;
  const startMs = Date.now() - 3_600_000;
  /** Every fifth call comes after a message. */
  function nextCall(): TimedEntry[] {
    const at = (offset: number) => new Date(startMs + 10 * count + offset).toISOString();
    const title = `cat ${++count}.txt`;
    const text = `Next I will read **file ${count}**, since the last one named it.`;
    return [
      ...(count % 5 ? [] : [{ id: text, type: 'message', role: 'assistant', text, at: at(0) } as const]),
      {
        id: title,
        type: 'tool',
        name: 'shell',
        title,
        input: { command: title },
        output,
        status: 'ok',
        at: at(1),
      },
    ];
  }
  while (count < calls) await client.attempts.record(attemptId, Array.from({ length: 50 }, nextCall).flat());

  const log = page.getByRole('log', { name: /^Transcript/ });
  const call = (number: number) => log.getByText(`cat ${number}.txt`, { exact: true }).first();
  const time = async (work: () => Promise<unknown>) => median(await repeatedly(samples, () => timeMs(work)));
  let opened = 0;
  return {
    'load the page': await time(() => page.goto(`${url}/tasks/${task.id}`).then(() => call(count).waitFor())),
    'show a new call': await time(() =>
      client.attempts.record(attemptId, nextCall()).then(() => call(count).waitFor()),
    ),
    'jump to the start and back': await time(async () => {
      for (const number of [count, 1]) {
        await log.evaluate((box, top) => box.scrollTo({ top }), number === 1 ? 0 : 1e9);
        await call(number).waitFor();
      }
    }),
    'open a call': await time(async () => {
      await call(++opened).click();
      await log.getByRole('log', { name: 'Output' }).waitFor();
      await call(opened).click();
    }),
    'load the trace': await time(async () => {
      await page.goto(`${url}/traces/${task.id}`);
      await page.getByRole('treeitem').first().waitFor();
    }),
  };
}
