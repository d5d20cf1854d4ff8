import { headers } from 'next/headers';
import { Suspense } from 'react';
import { SignIn } from '@/components/shell/sign-in';

export default async function SignInPage() {
  const singleSignOnUrl = (await headers()).get('x-single-sign-on');
  return (
    <main className="flex min-h-dvh justify-center bg-sunken px-4 pt-[18dvh]">
      <title>Sign in · Signalbox</title>
      <Suspense>
        <SignIn singleSignOnUrl={singleSignOnUrl} />
      </Suspense>
    </main>
  );
}
