import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { protocols } from './protocols';

/** A provider on loopback. It answers its nth request with "Answer number n", unless a test has other plans. */
export async function startUpstream() {
  const plans = [];
  const upstream = {
    url: '',
    calls: [],
    /** What happens when nothing is planned. */
    otherwise: (call) => call.answer(),
    /** One plan for each of the next requests. */
    plan: (...more) => void plans.push(...more),
    /** The next request, which gets no answer until the test gives one. */
    hold: () => new Promise((resolve) => plans.push(resolve)),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const call = callOf(request, body, response, `Answer number ${upstream.calls.length + 1}`);
    upstream.calls.push(call);
    (plans.shift() ?? upstream.otherwise)(call);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  upstream.url = `http://127.0.0.1:${server.address().port}`;
  return upstream;
}

function callOf({ method, url, headers }, body, response, text) {
  const protocol = Object.values(protocols).find(({ path }) => url.includes(path)) ?? protocols.chat;
  // Chat completions state a stream's usage only on request.
  const events = protocol.events(text, body.includes('"include_usage":true'));
  const call = {
    method,
    url,
    headers,
    body,
    text,
    response,
    closed: new Promise((resolve) => response.once('close', resolve)),
    send(status, body, headers = {}) {
      response.writeHead(status, { 'content-type': 'application/json', ...headers });
      response.end(typeof body === 'string' ? body : JSON.stringify(body));
    },
    /** Sends part of a stream: by default its next event, the first of which holds the word "Answer". */
    stream(bytes = events.shift()) {
      if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream' });
      return new Promise((resolve) => response.write(bytes, resolve));
    },
    answer() {
      if (!body.includes('"stream":true')) return call.send(200, protocol.plain(text));
      void call.stream(events.splice(0).join(''));
      response.end();
    },
    cut: () => response.destroy(),
  };
  return call;
}
