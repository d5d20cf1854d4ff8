'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { Database, Upload } from 'lucide-react';
import { useRef, useState } from 'react';
import { toast } from 'sonner';
import type { Imported, Source } from '@/server/model/source';
import { plural } from '@/server/model/text';
import { reloadAll } from '../data/live';
import { useNeedsRole } from '../data/me';
import { paths } from '../data/paths';
import { reach } from '../data/reach';
import { client, trpc } from '../data/trpc';
import { Age, exactTime } from '../ui/age';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { ConfirmButton } from '../ui/confirm';
import { Link } from '../ui/link';
import { Loaded } from '../ui/loaded';
import { Markdown } from '../ui/markdown';
import { Notice } from '../ui/notice';
import { type Column, Table } from '../ui/table';
import { Setting } from './setting';

async function upload(file: File): Promise<Imported> {
  const response = await reach(`/api/v1/sources?name=${encodeURIComponent(file.name)}`, {
    method: 'POST',
    headers: { 'content-type': 'application/octet-stream' },
    body: file,
  });
  return (await response.json()) as Imported;
}

export function Sources() {
  const sources = useQuery(trpc.sources.list.queryOptions());
  const needsRole = useNeedsRole('admin');
  const picker = useRef<HTMLInputElement>(null);
  const [refusals, setRefusals] = useState<string[]>([]);

  const importing = useMutation({
    async mutationFn(files: File[]) {
      setRefusals([]);
      for (const file of files) {
        await upload(file).then(
          ({ updated, summary }) =>
            toast.success(`${updated ? 'Updated' : 'Imported'} ${file.name}`, { description: summary }),
          ({ message }: Error) =>
            setRefusals((earlier) => [
              ...earlier,
              message.includes(file.name) ? message : `${file.name}: ${message}`,
            ]),
        );
      }
      reloadAll();
    },
  });

  const columns: Column<Source>[] = [
    {
      header: 'Source',
      cell: ({ id, name, kind, counts }) => (
        <>
          <Link href={paths.tasks({ state: 'all', source: id })} className="font-medium hover:underline">
            {name}
          </Link>
          <div className="truncate text-faint">
            <span className="capitalize">{kind}</span> · {plural(counts.tasks, 'task')} ·{' '}
            {plural(counts.attempts, 'attempt')}
          </div>
        </>
      ),
    },
    {
      header: 'Snapshot as of',
      width: 'w-60',
      from: 'lg',
      cell: ({ asOf }) => <span className="text-muted">{exactTime(asOf)}</span>,
    },
    {
      header: 'Imported',
      width: 'w-28',
      from: 'sm',
      cell: ({ importedAt }) => <Age time={importedAt} as="ago" className="text-muted" />,
    },
    {
      header: 'Remove',
      quiet: true,
      width: 'w-28',
      align: 'right',
      cell: ({ id, name, counts }) => (
        <ConfirmButton
          label="Remove"
          name={name}
          disabledReason={needsRole}
          run={() => client.sources.remove.mutate({ id }).then(reloadAll)}
        >
          Signalbox forgets its copy of {plural(counts.tasks, 'task')}, with their history. The file itself is
          not touched.
        </ConfirmButton>
      ),
    },
  ];

  return (
    <Setting
      title="Sources"
      description="Other systems’ work, on the same screens as your own. Importing a file again updates it."
      actions={
        <Button
          icon={Upload}
          disabledReason={needsRole}
          busy={importing.isPending}
          onClick={() => picker.current?.click()}
        >
          Import files
        </Button>
      }
    >
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          importing.mutate([...(target.files ?? [])]);
          // So that choosing the same file again counts as a change.
          target.value = '';
        }}
      />
      {refusals.map((refusal) => (
        <Callout key={refusal} tone="danger" role="alert" className="m-2">
          {refusal}
        </Callout>
      ))}
      <Loaded query={sources}>
        {({ items }) =>
          items.length === 0 ? (
            <Notice icon={Database} title="No sources yet">
              Import a Hermes kanban board, MiroThinker logs or an OTLP export.
            </Notice>
          ) : (
            <Table
              label="Sources"
              rows={items}
              columns={columns}
              keys={false}
              expansion={({ warnings }) =>
                warnings.length > 0 && (
                  <Callout tone="warn">
                    <Markdown text={warnings.join('\n\n')} />
                  </Callout>
                )
              }
            />
          )
        }
      </Loaded>
    </Setting>
  );
}
