'use client';

import { useState } from 'react';
import { currentCommands } from '../ui/commands';
import { Dialog } from '../ui/dialog';
import { Keys } from '../ui/keys';

export function Help({ onClose }: { onClose: () => void }) {
  const [commands] = useState(currentCommands);
  const keyed = commands.flatMap(({ keys, ...command }) => (keys ? [{ keys, ...command }] : []));
  const groups = [...new Set(keyed.map((command) => command.group))];

  return (
    <Dialog wide title="Keys" description="Those that work on this screen." onClose={onClose}>
      <div tabIndex={0} role="group" aria-label="Keys" className="-mb-5 gap-10 outline-none sm:columns-2">
        {groups.map((group) => (
          <section key={group} className="break-inside-avoid pb-5">
            <h3 className="mb-1 text-xs font-medium text-faint">{group}</h3>
            <dl>
              {keyed
                .filter((command) => command.group === group)
                .map(({ label, keys }) => (
                  <div key={keys} className="flex items-center justify-between gap-4 py-1">
                    <dt className="truncate">{label}</dt>
                    <dd className="flex">
                      <Keys keys={keys} />
                    </dd>
                  </div>
                ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
