'use client';

import { Send } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { toast } from 'sonner';
import { limits } from '@/server/model/limits';
import { readPayload } from '@/server/model/payload';
import { type Address, defaultStaleAfterMs, describeAddress, isOpen } from '@/server/model/signal';
import { duration } from '@/server/model/text';
import { DestinationPicker } from '../actions/destination-picker';
import { reloadAll } from '../data/live';
import { useNeedsRole } from '../data/me';
import { paths } from '../data/paths';
import { client } from '../data/trpc';
import { Field, Input, Select } from '../ui/field';
import { FormButton } from '../ui/form-button';
import { PayloadField } from '../ui/payload-field';

const spans = [10_000, 60_000, defaultStaleAfterMs, 1_800_000, 3_600_000, 86_400_000].map((ms) => ({
  value: String(ms),
  label: duration(ms),
}));

export function SendSignal({ to }: { to?: Address }) {
  const router = useRouter();
  return (
    <FormButton
      label="Send signal"
      icon={Send}
      keys="n"
      title="Send a signal"
      description="It stays open until it is acknowledged, and is flagged if that takes too long."
      submitLabel="Send"
      disabledReason={useNeedsRole('operator')}
      blank={{ to, kind: '', payload: '', staleAfter: String(defaultStaleAfterMs), expiresIn: '' }}
      submit={async ({ to, kind, payload, staleAfter, expiresIn }) => {
        if (!to) throw new Error('Choose a destination from the list.');
        const signal = await client.signals.send.mutate({
          to,
          kind,
          payload: readPayload(payload),
          staleAfterMs: Number(staleAfter),
          expiresInMs: Number(expiresIn) || null,
        });
        const action = { label: 'Open', onClick: () => router.push(paths.signal(signal.id)) };
        if (isOpen(signal)) toast.success(`Sent “${signal.kind}” to ${describeAddress(to)}`, { action });
        else
          toast.warning(`“${signal.kind}” was ${signal.state} at once: its recipient has ended`, { action });
        reloadAll();
      }}
    >
      {({ draft, change }) => (
        <>
          <DestinationPicker value={draft.to} onChange={(to) => change({ to })} />
          <Field label="Kind" hint="The word that its recipient knows it by, such as reload-config.">
            <Input
              // Takes the focus once a destination is chosen.
              key={String(Boolean(draft.to))}
              autoFocus={Boolean(draft.to)}
              required
              maxLength={limits.nameLength}
              value={draft.kind}
              onChange={(event) => change({ kind: event.target.value })}
            />
          </Field>
          <PayloadField value={draft.payload} onChange={(payload) => change({ payload })} />
          <div className="grid grid-cols-2 gap-3">
            <Field label="Stale after">
              <Select
                value={draft.staleAfter}
                options={spans}
                onChange={(staleAfter) => change({ staleAfter })}
              />
            </Field>
            <Field label="Expires after">
              <Select
                value={draft.expiresIn}
                options={[{ value: '', label: 'Never' }, ...spans]}
                onChange={(expiresIn) => change({ expiresIn })}
              />
            </Field>
          </div>
        </>
      )}
    </FormButton>
  );
}
