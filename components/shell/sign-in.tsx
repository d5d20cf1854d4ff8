'use client';

import { LogIn } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import { type FormEvent, useCallback, useEffect, useState } from 'react';
import { signInFailures } from '@/server/model/access';
import { apiFetch } from '../data/api-fetch';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { CopyLine } from '../ui/copy';
import { Field, Input } from '../ui/field';
import { Logo } from './logo';

/** Keeps only the path of `next`, so that a crafted link cannot redirect to another site. */
function destination(next: string | null): string {
  const url = URL.parse(next ?? '/', location.origin);
  return url?.origin === location.origin ? url.pathname + url.search : '/';
}

export function SignIn({ singleSignOnUrl }: { singleSignOnUrl: string | null }) {
  const params = useSearchParams();
  const [token, setToken] = useState('');
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState(
    Object.entries(signInFailures).find(([key]) => key === params.get('failed'))?.[1],
  );

  const next = params.get('next');
  const signIn = useCallback(
    (path: string, credential: object) =>
      apiFetch(path, { method: 'POST', body: JSON.stringify(credential) }).then(
        () => location.replace(location.origin + destination(next)),
        (failure: Error) => {
          setError(failure.message);
          setBusy(false);
        },
      ),
    [next],
  );

  useEffect(() => {
    const code = new URLSearchParams(location.hash.slice(1)).get('code');
    if (code === null) return;
    history.replaceState(null, '', location.pathname);
    void signIn('/sign-in/link', { code });
  }, [signIn]);

  function submit(event: FormEvent) {
    event.preventDefault();
    setBusy(true);
    void signIn('/api/session', { token });
  }

  const leaveForProvider = () =>
    location.assign(`${singleSignOnUrl}?${new URLSearchParams({ next: destination(next) })}`);

  return (
    <div className="w-full max-w-sm space-y-6">
      <Logo />
      <form onSubmit={submit} className="flex flex-col gap-4 rounded-xl border bg-raised p-5">
        <div>
          <h1 className="text-lg font-semibold">Sign in</h1>
          {!singleSignOnUrl && (
            <p className="text-muted">
              Open the link that the server printed when it started, or paste a token.
            </p>
          )}
        </div>
        {error && (
          <Callout tone="danger" role="alert">
            {error}
          </Callout>
        )}
        {singleSignOnUrl && (
          <>
            <Button variant="primary" icon={LogIn} autoFocus className="h-8" onClick={leaveForProvider}>
              Continue with single sign-on
            </Button>
            <p className="flex items-center gap-3 text-xs text-faint before:flex-1 before:border-t after:flex-1 after:border-t">
              or
            </p>
          </>
        )}
        <Field label="Token">
          <Input
            type="password"
            required
            autoFocus={!singleSignOnUrl}
            value={token}
            onChange={(event) => setToken(event.target.value)}
          />
        </Field>
        <Button type="submit" variant={singleSignOnUrl ? 'secondary' : 'primary'} busy={busy} className="h-8">
          Sign in
        </Button>
      </form>
      {!singleSignOnUrl && (
        <div className="space-y-2 text-muted">
          <p>Have neither? On the server’s machine, this prints a new link:</p>
          <CopyLine text="signalbox token create --name me --role operator" />
        </div>
      )}
    </div>
  );
}
