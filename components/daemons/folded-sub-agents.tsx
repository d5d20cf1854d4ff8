'use client';

import { useState } from 'react';
import { plural } from '@/server/model/text';
import { paths } from '../data/paths';
import type { Outputs } from '../data/trpc';
import { Dialog } from '../ui/dialog';
import { Link } from '../ui/link';

type Fold = Outputs['daemons']['lineage']['folds'][number];

/** The card that stands for a parent's finished sub-agents, and lists them when it is pressed. */
export function FoldedSubAgents({ fold: { total, daemons } }: { fold: Fold }) {
  const [open, setOpen] = useState(false);
  const label = plural(total, 'finished sub-agent');
  return (
    <>
      <button
        type="button"
        onClick={() => setOpen(true)}
        className="size-full rounded-md border border-dashed border-edge bg-raised text-muted hover:text-ink"
      >
        {label}
      </button>
      {open && (
        <Dialog
          title={label}
          description={
            total > daemons.length && `The latest ${daemons.length}. Search the fleet for any other.`
          }
          onClose={() => setOpen(false)}
        >
          <ul className="space-y-1">
            {daemons.map(({ id, name }) => (
              <li key={id} className="truncate">
                <Link href={paths.daemon(id)} className="link">
                  {name}
                </Link>
              </li>
            ))}
          </ul>
        </Dialog>
      )}
    </>
  );
}
