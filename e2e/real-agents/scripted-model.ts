import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { geminiAnswer, streams } from './protocols';

/** Agents also call a model for titles, suggestions and memory. Most of those calls offer no shell. */
const offersShell = /"name":"(Bash|bash|exec|exec_command|run_shell_command)"/;
const isForTheWork = (body) =>
  offersShell.test(body) && !/generate a very short title|SUGGESTION MODE/.test(body);

/**
 * A provider on loopback, for all four protocols. It gives the answers that `will` has queued, one a call: `{text}`,
 * `{tool, input}`, `{status, message}` for an error that lasts until the next `will`, or a function that returns one.
 */
export async function startScriptedModel() {
  let queue = [];
  const requests = [];

  const server = createServer(async (request, response) => {
    const path = new URL(request.url, 'http://model').pathname;
    const body = await text(request);
    const json = (status, value) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    if (path.endsWith(':generateContent')) return json(200, geminiAnswer({ text: '{}' }));
    const [, stream] = streams.find(([pattern]) => pattern.test(path)) ?? [];
    if (!stream || request.method !== 'POST') return json(404, { error: { message: `No ${path} here` } });

    let answer = queue[0]?.status ? queue[0] : { text: 'Scripted' };
    if (!answer.status && isForTheWork(body)) {
      requests.push(body);
      const next = queue.shift() ?? { text: 'That is not in my script.' };
      answer = typeof next === 'function' ? await next(body) : next;
    }
    if (answer.status) {
      const { status, message, type, code = status } = answer;
      return json(status, { type: 'error', error: { type, code, message } });
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(stream(answer, JSON.parse(body).model).join(''));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** The body of each call for the work, oldest first. */
    requests,
    will: (...answers) => void (queue = answers),
    close: () => void server.close().closeAllConnections(),
  };
}
