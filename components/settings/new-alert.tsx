'use client';

import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import type { Alert } from '@/server/model/alert';
import { reloadAll } from '../data/live';
import { trpc } from '../data/trpc';
import { Button } from '../ui/button';
import { CopyLine } from '../ui/copy';
import { Dialog } from '../ui/dialog';
import { Field, Input, Select } from '../ui/field';

export const formatLabels: Record<Alert['format'], string> = { webhook: 'Signed webhook', slack: 'Slack' };
export const severityLabels: Record<Alert['minSeverity'], string> = {
  warning: 'Every finding',
  critical: 'Critical findings only',
};

const optionsOf = <Value extends string>(labels: Record<Value, string>) =>
  (Object.keys(labels) as Value[]).map((value) => ({ value, label: labels[value] }));

export function NewAlert({ onClose }: { onClose: () => void }) {
  const [url, setUrl] = useState('');
  const [chosenFormat, setFormat] = useState<Alert['format']>();
  const [minSeverity, setMinSeverity] = useState<Alert['minSeverity']>('warning');
  const format = chosenFormat ?? (url.includes('//hooks.slack.com/') ? 'slack' : 'webhook');
  const create = useMutation(
    trpc.alerts.create.mutationOptions({
      gcTime: 0,
      onSuccess({ format }) {
        reloadAll();
        // Slack checks no signature, so there is nothing to copy.
        if (format === 'slack') onClose();
      },
    }),
  );

  if (create.data) {
    return (
      <Dialog
        key="created"
        title="The signing secret"
        description="Copy it now. It is not shown again."
        onClose={onClose}
        footer={<Button onClick={onClose}>Done</Button>}
      >
        <CopyLine text={create.data.secret} />
        <p className="text-muted">
          With it, any Standard Webhooks library can check that a message came from here.
        </p>
      </Dialog>
    );
  }

  return (
    <Dialog
      title="Add a destination"
      description="It is also told of the findings that are open now."
      onClose={onClose}
      onSubmit={() => create.mutate({ url, format, minSeverity })}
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
          onChange={({ target }) => setUrl(target.value)}
        />
      </Field>
      <Field label="Format">
        <Select value={format} options={optionsOf(formatLabels)} onChange={setFormat} />
      </Field>
      <Field label="Send" hint="A finding is critical when it stops many tasks, or burns money in a loop.">
        <Select value={minSeverity} options={optionsOf(severityLabels)} onChange={setMinSeverity} />
      </Field>
    </Dialog>
  );
}
