'use client';

import { useMutation } from '@tanstack/react-query';
import type { Alert } from '@/server/model/alert';
import { reloadAll } from '../data/live';
import { trpc } from '../data/trpc';
import { Button } from '../ui/button';
import { CopyLine } from '../ui/copy';
import { Dialog } from '../ui/dialog';
import { Field, Input, Select } from '../ui/field';
import { SecretDialog } from '../ui/secret-dialog';
import { useDraft } from '../ui/use-draft';

export const formatLabels: Record<Alert['format'], string> = { webhook: 'Signed webhook', slack: 'Slack' };
export const severityLabels: Record<Alert['minSeverity'], string> = {
  warning: 'Every finding',
  critical: 'Critical findings only',
};

const optionsOf = <Value extends string>(labels: Record<Value, string>) =>
  (Object.keys(labels) as Value[]).map((value) => ({ value, label: labels[value] }));

const blank: Pick<Alert, 'name' | 'url' | 'minSeverity'> & { format?: Alert['format'] } = {
  name: '',
  url: '',
  minSeverity: 'warning',
};

export function NewAlert({ onClose }: { onClose: () => void }) {
  const { draft, change, discard } = useDraft(['alert'], blank);
  const { name, url, minSeverity } = draft;
  const format = draft.format ?? (url.includes('//hooks.slack.com/') ? 'slack' : 'webhook');
  const create = useMutation(
    trpc.alerts.create.mutationOptions({
      gcTime: 0,
      onSuccess({ format }) {
        discard();
        reloadAll();
        // Slack checks no signature, so there is nothing to copy.
        if (format === 'slack') onClose();
      },
    }),
  );

  if (create.data) {
    return (
      <SecretDialog title="The signing secret" onClose={onClose}>
        <CopyLine text={create.data.secret} />
        <p className="text-muted">
          With it, any Standard Webhooks library can check that a message came from here.
        </p>
      </SecretDialog>
    );
  }

  return (
    <Dialog
      title="Add a destination"
      description="It is also told of the findings that are open now."
      onClose={onClose}
      onSubmit={() => create.mutateAsync({ name: name.trim() || undefined, url, format, minSeverity })}
      error={create.error}
      footer={
        <Button type="submit" variant="primary" busy={create.isPending}>
          Add destination
        </Button>
      }
    >
      <Field label="URL" hint="Messages are posted here. For Slack, it is a channel’s incoming webhook.">
        <Input
          type="url"
          required
          placeholder="https://"
          value={url}
          onChange={({ target }) => change({ url: target.value })}
        />
      </Field>
      <Field
        label="Name"
        hint="Optional. The address is not shown again, so a name tells destinations apart."
      >
        <Input
          placeholder="On-call channel"
          value={name}
          onChange={({ target }) => change({ name: target.value })}
        />
      </Field>
      <Field label="Format">
        <Select
          value={format}
          options={optionsOf(formatLabels)}
          onChange={(chosen) => change({ format: chosen })}
        />
      </Field>
      <Field label="Send" hint="A finding is critical when it stops many tasks, or burns money in a loop.">
        <Select
          value={minSeverity}
          options={optionsOf(severityLabels)}
          onChange={(chosen) => change({ minSeverity: chosen })}
        />
      </Field>
    </Dialog>
  );
}
