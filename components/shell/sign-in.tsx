'use client';

import { useSearchParams } from 'next/navigation';
import { type FormEvent, useState } from 'react';
import { reach } from '../data/reach';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { CopyLine } from '../ui/copy';
import { Field, Input } from '../ui/field';
import { Logo } from './logo';

/** Only ever a page of ours, whatever the link that led here asked for. */
function destination(next: string | null): string {
  const { pathname, search } = URL.parse(next ?? '/', location.origin) ?? { pathname: '/', search: '' };
  return `${location.origin}${pathname}${search}`;
}

export function SignIn() {
  const params = useSearchParams();
  const [token, setToken] = useState('');
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState(
    params.get('link') && 'That sign-in link has been used, or has expired.',
  );

  async function signIn(event: FormEvent) {
    event.preventDefault();
    setBusy(true);
    try {
      await reach('/api/session', { method: 'POST', body: JSON.stringify({ token }) });
      location.replace(destination(params.get('next')));
    } catch (failure) {
      setError((failure as Error).message);
      setBusy(false);
    }
  }

  return (
    <div className="w-full max-w-sm space-y-6">
      <Logo />
      <form
        onSubmit={(event) => void signIn(event)}
        className="flex flex-col gap-4 rounded-xl border bg-raised p-5"
      >
        <div>
          <h1 className="text-lg font-semibold">Sign in</h1>
          <p className="text-muted">
            Open the link that the server printed when it started, or paste a token.
          </p>
        </div>
        <Field label="Token">
          <Input
            type="password"
            required
            autoFocus
            value={token}
            onChange={(event) => setToken(event.target.value)}
          />
        </Field>
        {error && (
          <Callout tone="danger" role="alert">
            {error}
          </Callout>
        )}
        <Button type="submit" variant="primary" busy={busy} className="h-8">
          Sign in
        </Button>
      </form>
      <div className="space-y-2 text-muted">
        <p>Have neither? On the server’s machine, this prints a new link:</p>
        <CopyLine text="signalbox token create --name me --role operator" />
      </div>
    </div>
  );
}
