'use client';

import { Plus } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useNeedsRole } from '../data/me';
import { paths } from '../data/paths';
import { client } from '../data/trpc';
import { FormButton } from '../ui/form-button';
import { BodyField, QueueField, TitleField } from './text-fields';

export function NewBrief() {
  const router = useRouter();
  return (
    <FormButton
      wide
      label="New brief"
      icon={Plus}
      keys="n"
      submitLabel="Create"
      disabledReason={useNeedsRole('operator')}
      blank={{ title: '', body: '', queue: '' }}
      submit={async ({ title, body, queue }) => {
        const { id } = await client.briefs.create.mutate({
          title,
          body,
          tasks: queue.trim() ? [{ title, queue }] : [],
        });
        router.push(paths.brief(id));
      }}
    >
      {(form) => (
        <>
          <TitleField {...form} />
          <BodyField {...form} />
          <QueueField {...form} optional="Optional. With a queue, one task starts on the brief at once." />
        </>
      )}
    </FormButton>
  );
}
