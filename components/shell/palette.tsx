'use client';

import { keepPreviousData, useQuery } from '@tanstack/react-query';
import clsx from 'clsx';
import { Command as List } from 'cmdk';
import { FileText, LoaderCircle, Search } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type KeyboardEvent, useEffect, useState } from 'react';
import { limits } from '@/server/model/limits';
import { paths } from '../data/paths';
import { type Outputs, trpc } from '../data/trpc';
import { type Look, looks } from '../states/looks';
import { type Command, currentCommands, runCommand } from '../ui/commands';
import { Modal, ModalTitle, panel } from '../ui/dialog';
import { Keys } from '../ui/keys';
import { type Tone, toneText } from '../ui/tone';
import { useDebounced } from '../ui/use-debounced';

interface Entry extends Command {
  id: string;
  note?: string;
  tone?: Tone;
}

function toEntries(found: Outputs['search'], q: string, go: (href: string) => void): Entry[] {
  const entry = (group: string, href: string, label: string, look?: Look, note?: string | null): Entry => ({
    group,
    id: href,
    label,
    icon: look?.icon ?? FileText,
    tone: look?.tone,
    note: [note, look?.label].filter(Boolean).join(' · '),
    run: () => go(href),
  });
  const entries = [
    ...found.tasks.map((task) =>
      entry('Tasks', paths.task(task.id), task.title, looks.task[task.state], task.queue),
    ),
    ...found.briefs.map((brief) => entry('Briefs', paths.brief(brief.id), brief.title)),
    ...found.daemons.map(({ id, name, state, host }) =>
      entry('Daemons', paths.daemon(id), name, looks.daemon[state], host),
    ),
    ...found.signals.map(({ id, kind, state, from }) =>
      entry('Signals', paths.signal(id), kind, looks.signal[state], `from ${from}`),
    ),
    {
      ...entry('Search', paths.tasks({ state: 'all', q }), `All tasks with “${q}”, results included`),
      icon: Search,
    },
  ];
  // What has this id comes before what only mentions it.
  const hasId = ({ id }: Entry) => Number(id.endsWith(`/${q}`));
  return entries.sort((a, b) => hasId(b) - hasId(a));
}

export function Palette({ onClose }: { onClose: () => void }) {
  const router = useRouter();
  const [commands] = useState(currentCommands);
  const [text, setText] = useState('');
  const [chosenId, setChosenId] = useState('');
  const typed = text.trim();
  // Enter was pressed before the answer to what is typed had come.
  const [awaited, setAwaited] = useState(false);
  const settled = useDebounced(typed);
  const q = awaited ? typed : settled;
  const found = useQuery(
    trpc.search.queryOptions({ q }, { enabled: q !== '', placeholderData: keepPreviousData }),
  );
  const searching = typed !== '' && (q !== typed || found.isFetching);

  const words = typed.toLowerCase().split(/\s+/);
  const offered: Entry[] = commands
    .filter(({ keyOnly, disabledReason }) => !keyOnly && (typed || !disabledReason))
    .filter(({ group, label }) => words.every((word) => `${group} ${label}`.toLowerCase().includes(word)))
    .map((command) => ({
      ...command,
      id: `${command.group} ${command.label}`,
      note: command.disabledReason,
    }));
  const entries = [
    ...offered,
    ...(typed && q && found.data ? toEntries(found.data, q, (href) => router.push(href)) : []),
  ];
  const chosen = entries.find((entry) => entry.id === chosenId) ?? entries[0];
  const groups = [...new Set(entries.map((entry) => entry.group))];

  function run(entry: Command) {
    onClose();
    runCommand(entry);
  }

  function awaitAnswer(event: KeyboardEvent) {
    if (event.key !== 'Enter' || event.nativeEvent.isComposing) return;
    if (!searching || offered.some((command) => command === chosen)) return;
    event.preventDefault();
    setAwaited(true);
  }

  useEffect(() => {
    if (awaited && !searching && entries[0]) run(entries[0]);
  });

  return (
    <Modal onClose={onClose} className={clsx(panel, 'max-w-2xl')}>
      <ModalTitle className="sr-only">Search and commands</ModalTitle>
      <List
        label="Search or run a command"
        loop
        shouldFilter={false}
        vimBindings={false}
        value={chosen?.id ?? ''}
        onValueChange={setChosenId}
        onKeyDown={awaitAnswer}
        className="flex min-h-0 flex-col"
      >
        <div className="flex items-center gap-2.5 border-b px-4 text-faint">
          {searching ? <LoaderCircle className="animate-spin" /> : <Search />}
          <List.Input
            value={text}
            onValueChange={(next) => {
              setText(next);
              setAwaited(false);
            }}
            maxLength={limits.nameLength}
            placeholder="Search by words or id, or run a command"
            className="h-12 min-w-0 flex-1 text-base text-ink outline-none placeholder:text-faint pointer-coarse:text-[16px]"
          />
        </div>
        <List.List className="max-h-[28rem] scroll-py-8 overflow-y-auto p-1.5">
          {groups.map((group) => (
            <List.Group
              key={group}
              heading={<div className="px-2.5 pt-2 pb-1 text-xs font-medium text-faint">{group}</div>}
            >
              {entries
                .filter((entry) => entry.group === group)
                .map(({ icon: Icon, ...entry }) => (
                  <List.Item
                    key={entry.id}
                    value={entry.id}
                    onSelect={() => run(entry)}
                    className="flex h-9 cursor-pointer items-center gap-2.5 rounded-md px-2.5 data-[selected=true]:bg-hover"
                  >
                    {Icon && <Icon className={toneText[entry.tone ?? 'neutral']} />}
                    <span className="flex-1 truncate">{entry.label}</span>
                    {entry.note && (
                      <span className="max-w-1/2 truncate text-xs text-faint">{entry.note}</span>
                    )}
                    {entry.keys && <Keys keys={entry.keys} />}
                  </List.Item>
                ))}
            </List.Group>
          ))}
        </List.List>
        {entries.length === 0 && (
          <p className="pt-4 pb-7 text-center text-muted">{found.error?.message ?? 'Searching…'}</p>
        )}
      </List>
    </Modal>
  );
}
