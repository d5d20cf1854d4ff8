import { Suspense } from 'react';
import { SignIn } from '@/components/shell/sign-in';

export default function SignInPage() {
  return (
    <main className="flex min-h-dvh justify-center bg-sunken px-4 pt-[18dvh]">
      <title>Sign in · Signalbox</title>
      <Suspense>
        <SignIn />
      </Suspense>
    </main>
  );
}
