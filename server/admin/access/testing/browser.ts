/** As much of a browser as signing in takes: cookies, and redirects up to a page of the console. */
export function createBrowser(origin) {
  const cookies = new Map();
  const headers = () => ({ cookie: [...cookies].map((pair) => pair.join('=')).join('; '), origin });

  async function request(url, init) {
    const response = await fetch(new URL(url, origin), {
      ...init,
      headers: { ...headers(), ...init?.headers },
      redirect: 'manual',
    });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line);
      if (value) cookies.set(name, value);
      else cookies.delete(name);
    }
    return response;
  }

  const isPage = (url) => url.origin === origin && !url.pathname.startsWith('/sign-in/');

  return {
    request,
    headers,
    /** Answers with the first URL that `stop` accepts, without loading it. */
    async follow(start, stop = isPage) {
      let url = new URL(start, origin);
      while (!stop(url)) {
        const response = await request(url);
        if (!response.headers.has('location'))
          throw new Error(`${url}: ${response.status} ${await response.text()}`);
        url = new URL(response.headers.get('location'), url);
      }
      return url.href.replace(origin, '');
    },
    /** Opens a sign-in link, and posts its code as the sign-in page does. */
    async openLink(link) {
      const page = new URL((await request(link)).headers.get('location'), origin);
      const code = new URLSearchParams(page.hash.slice(1)).get('code');
      return request('/sign-in/link', { method: 'POST', body: JSON.stringify({ code }) });
    },
    signIn: (token) => request('/api/session', { method: 'POST', body: JSON.stringify({ token }) }),
    me: async () => (await (await request('/api/trpc/me')).json()).result?.data ?? null,
  };
}
