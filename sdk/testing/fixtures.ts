import { createServer, request } from 'node:http';
import { test as base } from '../../server/testing/box';
import { Client, startDaemon } from '../index';

/** A promise that the test resolves. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}

export const aborted = (signal) =>
  new Promise((resolve) => (signal.aborted ? resolve() : signal.addEventListener('abort', resolve)));

export const test = base.extend({
  client: ({ box }, use) => use(new Client({ url: box.url, token: box.adminToken })),

  /** Starts a daemon on the queue `work`, with a daemon's token, and cuts it off after the test. */
  async start({ box, client }, use) {
    const { token } = await box.post('/tokens', { name: 'fleet', role: 'daemon' });
    const over = new AbortController();
    const all = [];
    await use(async ({ url = box.url, ...options }) => {
      const notices = [];
      const running = startDaemon({
        name: 'worker',
        queues: ['work'],
        run() {},
        heartbeatMs: 100,
        client: client.with({ url, token }),
        abortSignal: over.signal,
        onNotice: (message) => notices.push(message),
        ...options,
      });
      all.push(running.finished.catch(() => {}));
      return { ...running, ...(await running.registered), notices };
    });
    over.abort();
    await Promise.all(all);
  },

  /** Stands before the box. `fault(path)` may say `lose` (the answer), `refuse` (502) or `hang`. */
  async network({ box }, use) {
    const network = { paths: [], fault: () => undefined, url: '' };
    const server = createServer((incoming, outgoing) => {
      network.paths.push(incoming.url);
      const fault = network.fault(incoming.url);
      if (fault === 'hang') return;
      if (fault === 'refuse') return void outgoing.writeHead(502).end('<html>Bad Gateway</html>');
      const { method, headers } = incoming;
      const onward = request(box.url + incoming.url, { method, headers, agent: false }, (answer) =>
        fault === 'lose'
          ? outgoing.destroy()
          : answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
      );
      onward.on('error', () => outgoing.destroy());
      outgoing.on('close', () => onward.destroy());
      incoming.pipe(onward);
    });
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    network.url = `http://127.0.0.1:${server.address().port}`;
    await use(network);
    server.close();
    server.closeAllConnections();
  },
});
