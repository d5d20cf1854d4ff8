'use client';

import { useQuery } from '@tanstack/react-query';
import { FlaskConical, Search } from 'lucide-react';
import { usePathname } from 'next/navigation';
import { useMe } from '../data/me';
import { trpc } from '../data/trpc';
import { formatCount } from '../ui/count';
import { Keys } from '../ui/keys';
import { Link } from '../ui/link';
import { Logo } from './logo';
import { navigation } from './navigation';

interface Props {
  onSearch: () => void;
  onNavigate?: () => void;
}

export function Rail({ onSearch, onNavigate }: Props) {
  // The history of findings belongs to Triage.
  const section = `/${usePathname().split('/')[1]}`.replace('/findings', '/');
  const { data: counts } = useQuery(trpc.counts.queryOptions());
  const findings = useQuery(trpc.findings.list.queryOptions()).data?.total ?? 0;
  const { demo } = useMe();

  return (
    <nav aria-label="Screens" className="flex h-full flex-col gap-3 overflow-y-auto bg-sunken px-2.5 pb-3">
      <div className="-mb-2 flex h-12 shrink-0 items-center px-1.5">
        <Logo />
      </div>
      <button
        type="button"
        onClick={onSearch}
        className="flex h-8 shrink-0 items-center gap-2.5 rounded-md border bg-canvas pr-1.5 pl-2 text-faint hover:border-edge"
      >
        <Search />
        <span className="flex-1 text-left">Search</span>
        <Keys keys="Mod+k" />
      </button>
      {navigation.map((group, index) => (
        <ul key={index} className="space-y-px">
          {group.map(({ label, href, icon: Icon, count }) => {
            const shown = counts && count?.({ ...counts, findings });
            return (
              <li key={href}>
                <Link
                  href={href}
                  onClick={() => onNavigate?.()}
                  aria-current={href === section ? 'page' : undefined}
                  className="flex h-8 items-center gap-2.5 rounded-md px-2.25 font-medium text-muted hover:bg-hover aria-[current]:bg-ink/6 aria-[current]:text-ink pointer-coarse:h-10"
                >
                  <Icon />
                  <span className="flex-1">{label}</span>{' '}
                  {shown && shown.value > 0 && (
                    <span
                      className={
                        shown.tone === 'danger'
                          ? '-mr-0.75 min-w-5 rounded-full bg-danger px-1.5 text-center text-xs font-semibold text-canvas tabular-nums'
                          : 'text-xs font-normal tabular-nums'
                      }
                    >
                      {formatCount(shown.value)} <span className={shown.tone && 'sr-only'}>{shown.of}</span>
                    </span>
                  )}
                </Link>
              </li>
            );
          })}
        </ul>
      ))}
      {demo && (
        <p className="mt-auto rounded-md border bg-canvas p-2.5 text-xs text-muted">
          <span className="flex items-center gap-1.5 text-sm font-medium text-accent">
            <FlaskConical /> Demo
          </span>
          The agents are scripted and the buttons are real. Nothing is kept.
        </p>
      )}
    </nav>
  );
}
