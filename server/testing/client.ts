/** Talks to the public API as any outside program would. */
export function createClient(baseUrl, token) {
  /** The whole answer, whatever its status. */
  async function send(method, path, body, headers = {}) {
    const response = await fetch(`${baseUrl()}/api/v1${path}`, {
      method,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    return { status: response.status, headers: response.headers, body: await response.json() };
  }

  /** The body of an answer that succeeded. A problem is thrown, with its fields. */
  async function succeed(method, path, ...rest) {
    const { status, body } = await send(method, path, ...rest);
    if (status >= 300) throw Object.assign(new Error(`${method} ${path}: ${status} ${body.detail}`), body);
    return body;
  }

  return {
    send,
    get: (path) => succeed('GET', path),
    post: (path, body = {}, headers = {}) => succeed('POST', path, body, headers),
    list: async (path) => (await succeed('GET', path)).items,
  };
}
