'use client';

import clsx from 'clsx';
import {
  ChevronRight,
  CircleDashed,
  FileText,
  Globe,
  LoaderCircle,
  type LucideIcon,
  Pencil,
  Search,
  SquareTerminal,
  TriangleAlert,
  Wrench,
} from 'lucide-react';
import { memo } from 'react';
import { visibleLine } from '@/server/model/visible';
import { elapsed } from '../traces/figures';
import { Prose, Verbatim } from '../ui/value';
import { Decision } from './decision';
import { EntryContents } from './entry-contents';
import type { Entry } from './use-transcript';

const icons: Record<string, LucideIcon> = {
  read: FileText,
  edit: Pencil,
  execute: SquareTerminal,
  search: Search,
  fetch: Globe,
};

const speakers = { user: 'Prompt', assistant: 'Agent', thought: 'Thinking', note: 'Daemon' };

interface Props {
  entry: Entry;
  /** The attempt is open. Otherwise an entry that is still running was cut off. */
  live: boolean;
  open: boolean;
  toggle: (id: string) => void;
}

export const EntryRow = memo(function EntryRow(props: Props) {
  const { entry, open, toggle } = props;
  const { id, role, text, isCut, running } = entry;
  if (role === null) return <ToolRow {...props} />;
  return (
    <div className={clsx('px-3 py-2', role !== 'assistant' && 'text-muted', role === 'user' && 'bg-sunken')}>
      <div className="mb-0.5 text-xs font-medium text-faint">{speakers[role]}</div>
      {open ? (
        <EntryContents id={id} running={running} />
      ) : role === 'user' ? (
        <Verbatim text={text} />
      ) : (
        <Prose text={text} />
      )}
      {isCut && !open && (
        <button type="button" className="mt-1 text-xs link" onClick={() => toggle(id)}>
          Load it whole
        </button>
      )}
    </div>
  );
});

function ToolRow({ entry, live, open, toggle }: Props) {
  const { id, text, kind, status, running, durationMs, decision } = entry;
  const failed = status === 'error';
  const ofKind = kind !== null && Object.hasOwn(icons, kind) ? icons[kind] : undefined;
  const Icon = running ? (live ? LoaderCircle : CircleDashed) : failed ? TriangleAlert : (ofKind ?? Wrench);
  return (
    <>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => toggle(id)}
        className="flex min-h-7 w-full items-center gap-2 px-3 py-1 text-left -outline-offset-2 hover:bg-hover"
      >
        <Icon
          className={clsx(failed ? 'text-warn' : 'text-faint', running && live && 'motion-safe:animate-spin')}
        />
        <span className={clsx('min-w-0 flex-1 font-mono text-xs', open ? 'wrap-anywhere' : 'truncate')}>
          {visibleLine(text)}
        </span>
        <span className={clsx('text-xs whitespace-nowrap tabular-nums', failed ? 'text-warn' : 'text-faint')}>
          {running
            ? live
              ? 'running'
              : 'never ended'
            : `${failed ? 'failed · ' : ''}${elapsed(durationMs)}`}
        </span>
        <ChevronRight className={clsx('text-faint', open && 'rotate-90')} />
      </button>
      {(decision || open) && (
        <div className="space-y-2 px-3 pb-1.5 md:pl-8.5">
          {decision && <Decision decision={decision} />}
          {open && <EntryContents id={id} running={running} />}
        </div>
      )}
    </>
  );
}
