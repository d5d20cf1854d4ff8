'use client';

import clsx from 'clsx';
import { ChevronRight } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useId } from 'react';
import { useCommands } from './commands';
import { Link } from './link';

interface PageProps {
  title: string;
  /** The list that a record belongs to. */
  parent?: { label: string; href: string };
  /** Beside the title: a state, or one line that sums the screen up. */
  summary?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

/** Every screen's frame. Its content runs edge to edge: pad it with `px-gutter`. */
export function Page({ title, parent, summary, actions, children }: PageProps) {
  const router = useRouter();
  useCommands(
    parent
      ? [
          {
            group: 'Go to',
            label: `Back to ${parent.label}`,
            keys: 'Escape',
            keyOnly: true,
            fallback: true,
            run: () => router.push(parent.href),
          },
        ]
      : [],
  );

  return (
    <>
      <title>{`${title} · Signalbox`}</title>
      <header className="top-0 z-10 flex min-h-12 flex-wrap items-center gap-x-3 gap-y-2 border-b bg-canvas px-gutter py-2 md:sticky">
        <div className="flex min-w-0 flex-[1_1_20rem] flex-wrap items-center gap-x-3 md:flex-nowrap">
          <div className="flex min-w-0 items-baseline gap-1.5 text-base">
            {parent && (
              <Link
                href={parent.href}
                className="flex shrink-0 items-baseline gap-1.5 text-muted hover:text-ink"
              >
                {parent.label}
                <ChevronRight className="self-center text-faint" />
              </Link>
            )}
            <h1 title={title} className="line-clamp-3 font-semibold wrap-anywhere md:line-clamp-1">
              {title}
            </h1>
          </div>
          {summary && <div className="flex max-w-full shrink-0 items-center gap-2 text-muted">{summary}</div>}
        </div>
        {actions && <div className="flex max-w-full flex-wrap items-center gap-1.5">{actions}</div>}
      </header>
      {children}
    </>
  );
}

/** Tabs, search and filters, above a list. */
export const Toolbar = ({ children }: { children: ReactNode }) => (
  <div className="flex flex-wrap items-center gap-2 border-b px-gutter py-2">{children}</div>
);

interface SectionProps {
  title: string;
  summary?: ReactNode;
  actions?: ReactNode;
  /** Lets a table run edge to edge. */
  flush?: boolean;
  children: ReactNode;
}

export function Section({ title, summary, actions, flush, children }: SectionProps) {
  const id = useId();
  return (
    <section aria-labelledby={id} className="pt-6">
      <div className="mb-2 flex min-h-7 flex-wrap items-center gap-x-3 gap-y-1 px-gutter">
        <h2 id={id} className="font-semibold">
          {title}
        </h2>
        {summary && <div className="text-faint">{summary}</div>}
        {actions && <div className="ml-auto flex flex-wrap items-center gap-1.5">{actions}</div>}
      </div>
      <div className={clsx(!flush && 'px-gutter')}>{children}</div>
    </section>
  );
}

/** The layout of one record: its main content, with its facts beside it, or below on a narrow screen. */
export function Detail({ aside, children }: { aside: ReactNode; children: ReactNode }) {
  return (
    <div className="flex flex-1 flex-col lg:flex-row">
      <div className="min-w-0 flex-1 pb-8">{children}</div>
      <div className="shrink-0 border-t px-gutter py-6 lg:w-76 lg:border-t-0 lg:border-l">{aside}</div>
    </div>
  );
}

/** Labelled values. One that is null, undefined or false is left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="grid grid-cols-[5.5rem_minmax(0,1fr)] gap-x-3 gap-y-2.5">
      {Object.entries(facts)
        .filter(([, value]) => value != null && value !== false)
        .map(([label, value]) => (
          <div key={label} className="contents">
            <dt className="text-faint">{label}</dt>
            <dd className="wrap-anywhere">{value}</dd>
          </div>
        ))}
    </dl>
  );
}
