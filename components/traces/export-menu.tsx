'use client';

import { useMutation } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import { toast } from 'sonner';
import type { Page } from '@/server/model/fields';
import { limits } from '@/server/model/limits';
import type { TraceSubject } from '@/server/model/step';
import { apiFetch } from '../data/api-fetch';
import { Button } from '../ui/button';
import { useCommands } from '../ui/commands';
import { download } from '../ui/download';
import { Menu } from '../ui/menu';

const read = async (path: string): Promise<unknown> => (await apiFetch(`/api/v1${path}`)).json();

async function readAll(path: string, limit: number): Promise<unknown[]> {
  const pages: Page<unknown>[] = [];
  do {
    const cursor = pages.at(-1)?.nextCursor;
    pages.push((await read(`${path}?limit=${limit}${cursor ? `&cursor=${cursor}` : ''}`)) as Page<unknown>);
  } while (pages.at(-1)?.nextCursor);
  return pages.flatMap(({ items }) => items);
}

const save = (name: string, contents: unknown) =>
  download(name, 'application/json', JSON.stringify(contents, null, 2));

export function ExportMenu({ subject: { kind, id, title } }: { subject: TraceSubject }) {
  const base = `/${kind === 'spans' ? 'trace' : kind}s/${id}`;
  const exporting = useMutation({
    async mutationFn(format: 'json' | 'prov') {
      if (format === 'prov') return save(`${id}.prov.json`, await read(`${base}/trace?format=prov`));
      const events = kind === 'spans' ? [] : await readAll(`${base}/trace`, limits.pageItems);
      save(`${id}.json`, { id, title, events, spans: await readAll(`${base}/spans`, limits.pageSpans) });
    },
    onError: ({ message }) => toast.error(message),
  });
  const items = [
    { label: 'Export as JSON', run: () => exporting.mutate('json') },
    {
      label: 'Export as PROV-JSON',
      disabledReason: kind === 'spans' ? 'Only the trace of a task or a brief has provenance.' : undefined,
      run: () => exporting.mutate('prov'),
    },
  ];
  useCommands(items.map((item) => ({ ...item, group: 'Trace', icon: Download })));

  return (
    <Menu items={items}>
      <Button variant="ghost" icon={Download} busy={exporting.isPending}>
        Export
      </Button>
    </Menu>
  );
}
